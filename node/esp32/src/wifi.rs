//! Wi-Fi, DHCP, DNS and one TCP socket. The radio stays off until it is first needed.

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
use tacit_net::station::Network;

/// One each for DHCP, DNS and the broker.
const SOCKETS: usize = 3;
const BUFFER_BYTES: usize = 1_536;

/// Longer than MQTT's keep-alive, so that it ends only a connection that is dead.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(45);

/// 15 dBm, in quarters. esp-radio starts at 5 dBm, and warns that some boards fail above 16.
const TX_POWER: i8 = 60;

pub struct Wifi<'a> {
    peripheral: Option<WIFI<'static>>,
    controller: Option<WifiController<'static>>,
    joined: Option<StationConfig>,
    stack: Stack<'a>,
    buffers: [[u8; BUFFER_BYTES]; 2],
}

impl<'a> Wifi<'a> {
    pub fn new(
        wifi: WIFI<'static>,
        resources: &'a mut StackResources<SOCKETS>,
    ) -> (Self, Runner<'a, Interface>) {
        let (config, seed) = (
            embassy_net::Config::dhcpv4(Default::default()),
            esp_hal::rng::Rng::new().random(),
        );
        let (stack, runner) =
            embassy_net::new(Interface::station(), config, resources, seed.into());
        let buffers = [[0; BUFFER_BYTES]; 2];
        (
            Self {
                peripheral: Some(wifi),
                controller: None,
                joined: None,
                stack,
                buffers,
            },
            runner,
        )
    }

    async fn associate(&mut self, ssid: &str, password: &str) -> Option<()> {
        let authentication = match password {
            "" => AuthenticationMethodConfig::Open,
            _ => AuthenticationMethodConfig::Wpa2Personal(password.try_into().ok()?),
        };
        let station = StationConfig::default()
            .with_ssid(ssid.try_into().ok()?)
            .with_authentication(authentication);
        if let Some(wifi) = self.peripheral.take() {
            // Only a reset can mend a radio that does not start.
            self.controller = Some(
                WifiController::new(wifi, ControllerConfig::default()).expect("the radio starts"),
            );
        }
        let controller = self.controller.as_mut()?;
        if controller.is_connected() {
            if self.joined.as_ref() == Some(&station) {
                return Some(());
            }
            controller.disconnect_async().await.ok()?;
        }
        controller
            .set_config(&Config::Station(station.clone()))
            .ok()?;
        controller.set_max_tx_power(TX_POWER).ok()?;
        self.joined = Some(station);
        controller.connect_async().await.ok().map(drop)
    }
}

impl Network for Wifi<'_> {
    async fn join(&mut self, ssid: &str, password: &str) -> bool {
        let is_associated = self.associate(ssid, password).await.is_some();
        if is_associated {
            self.stack.wait_config_up().await;
        }
        is_associated
    }

    async fn connect(&mut self, host: &str, port: u16) -> Option<impl Read + Write> {
        // An address in digits is answered without asking.
        let address = *self
            .stack
            .dns_query(host, DnsQueryType::A)
            .await
            .ok()?
            .first()?;
        let [received, sent] = &mut self.buffers;
        let mut socket = TcpSocket::new(self.stack, received, sent);
        socket.set_timeout(Some(SOCKET_TIMEOUT));
        socket.connect((address, port)).await.ok()?;
        Some(socket)
    }
}
