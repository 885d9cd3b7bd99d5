//! Wi-Fi, DHCP, DNS and one TCP socket. The radio stays off until it is first needed.

use alloc::boxed::Box;

use embassy_executor::Spawner;
use embassy_net::dns::DnsQueryType;
use embassy_net::tcp::TcpSocket;
use embassy_net::{Runner, Stack, StackResources};
use embassy_time::Duration;
use embedded_io_async::{Read, Write};
use esp_hal::peripherals::WIFI;
use esp_radio::wifi::sta::StationConfig;
use esp_radio::wifi::{
    AuthenticationMethodConfig, Config, ControllerConfig, Interface, WifiController,
};
use tacit_net::station::{Network, SignalMeter, dhcp_config};

/// One each for DHCP, DNS and the broker.
const SOCKETS: usize = 3;
const BUFFER_BYTES: usize = 1_536;

/// Longer than MQTT's keep-alive, so that it ends only a connection that is dead.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(45);

/// 15 dBm, in quarters. esp-radio starts at 5 dBm, and warns that some boards fail above 16.
const TX_POWER: i8 = 60;

pub struct Wifi {
    /// Until the radio starts, when it becomes the controller.
    peripheral: Option<WIFI<'static>>,
    controller: Option<WifiController<'static>>,
    /// The network that the controller was last set to.
    station: Option<StationConfig>,
    stack: Stack<'static>,
    receive_buffer: [u8; BUFFER_BYTES],
    send_buffer: [u8; BUFFER_BYTES],
}

impl Wifi {
    pub fn new(peripheral: WIFI<'static>, spawner: Spawner) -> Self {
        let resources = Box::leak(Box::new(StackResources::<SOCKETS>::new()));
        let seed = esp_hal::rng::Rng::new().random().into();
        let (stack, runner) =
            embassy_net::new(Interface::station(), dhcp_config(), resources, seed);
        spawner.spawn(run_stack(runner).expect("there is one radio"));
        Self {
            peripheral: Some(peripheral),
            controller: None,
            station: None,
            stack,
            receive_buffer: [0; BUFFER_BYTES],
            send_buffer: [0; BUFFER_BYTES],
        }
    }

    fn start_radio(&mut self) {
        if let Some(peripheral) = self.peripheral.take() {
            let controller = WifiController::new(peripheral, ControllerConfig::default());
            // Only a reset can mend a radio that does not start.
            self.controller = Some(controller.expect("the radio starts"));
        }
    }

    async fn associate(&mut self, ssid: &str, password: &str) -> Option<()> {
        let station = station_config(ssid, password)?;
        self.start_radio();
        let controller = self.controller.as_mut()?;

        if controller.is_connected() {
            if self.station.as_ref() == Some(&station) {
                return Some(());
            }
            controller.disconnect_async().await.ok()?;
        }

        let config = Config::Station(station.clone());
        controller.set_config(&config).ok()?;
        controller.set_max_tx_power(TX_POWER).ok()?;
        self.station = Some(station);
        controller.connect_async().await.ok()?;
        Some(())
    }
}

/// Every look at a socket wakes the stack, so a task that held both would never rest.
#[embassy_executor::task]
async fn run_stack(mut runner: Runner<'static, Interface>) -> ! {
    runner.run().await
}

/// `None` if Wi-Fi allows no such name or password.
fn station_config(ssid: &str, password: &str) -> Option<StationConfig> {
    let authentication = match password {
        "" => AuthenticationMethodConfig::Open,
        _ => AuthenticationMethodConfig::Wpa2Personal(password.try_into().ok()?),
    };
    let config = StationConfig::default()
        .with_ssid(ssid.try_into().ok()?)
        .with_authentication(authentication);
    Some(config)
}

impl Network for Wifi {
    async fn join(&mut self, ssid: &str, password: &str) -> bool {
        let is_associated = self.associate(ssid, password).await.is_some();
        if is_associated {
            self.stack.wait_config_up().await;
        }
        is_associated
    }

    async fn connect(
        &mut self,
        host: &str,
        port: u16,
    ) -> Option<(impl Read + Write, impl SignalMeter)> {
        // An address in digits is answered without asking.
        let addresses = self.stack.dns_query(host, DnsQueryType::A).await.ok()?;
        let address = *addresses.first()?;

        let mut socket =
            TcpSocket::new(self.stack, &mut self.receive_buffer, &mut self.send_buffer);
        socket.set_timeout(Some(SOCKET_TIMEOUT));
        socket.connect((address, port)).await.ok()?;

        // That of the last beacon.
        let controller = self.controller.as_ref()?;
        let meter = move || i8::try_from(controller.rssi().ok()?).ok();
        Some((socket, meter))
    }
}
