//! Getting a board from its boot loader into the firmware, which depends on its kind of USB port.

use tacit_lab::links::{SerialConfig, Usb};
use tacit_link::ports::Port;

use super::board::Board;

/// The vendor and product of the USB port inside Espressif's chips. Any other is a UART bridge.
const CHIPS_OWN_USB: (u16, u16) = (0x303A, 0x1001);

fn is_chips_own(usb: &Usb) -> bool {
    (usb.vendor, usb.product) == CHIPS_OWN_USB
}

/// The options that have the tool restart the board once it has written the image.
///
/// A reset over the chip's own USB does not read BOOT again, so a chip that was plugged in with
/// BOOT held would stay in download mode. The watchdog's reset does read it. Behind a bridge,
/// espflash would take that option and not reset at all.
pub fn tool_options(board: Board, usb: Option<&Usb>) -> &'static [&'static str] {
    match board {
        Board::Esp32c3 if usb.is_some_and(is_chips_own) => &["--after", "watchdog-reset"],
        _ => &[],
    }
}

/// The watchdog's reset takes the port away, and it may return under another name.
pub fn port_afterwards<'a>(before: &'a SerialConfig, ports: &'a [Port]) -> &'a str {
    let has_serial_number = before.usb.as_ref().is_some_and(|usb| usb.serial.is_some());
    let mut same_device = ports.iter().filter(|port| port.usb == before.usb);
    match (same_device.next(), same_device.next()) {
        (Some(only), None) if has_serial_number => &only.path,
        _ => &before.port,
    }
}

/// What to try if the firmware is written, and does not answer.
pub fn advice(board: Board, usb: Option<&Usb>) -> &'static str {
    match board {
        Board::Esp32c3 if usb.is_some_and(|usb| !is_chips_own(usb)) => {
            "This port is a UART bridge, and the firmware speaks only on the chip's own USB. \
             Use the board's other socket, or wire one to GPIO18 (D-) and GPIO19 (D+)"
        }
        Board::Esp32c3 => {
            "Press its reset button without holding BOOT, and check that this is the chip's own \
             USB port"
        }
        Board::Esp32 => "Press its reset button without holding BOOT",
        Board::Uno | Board::Nano | Board::NanoOld | Board::ProMini | Board::ProMini8Mhz => {
            "Check that --board names its clock: an 8 MHz board needs pro-mini-8mhz"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usb(vendor: u16, product: u16, serial: Option<&str>) -> Option<Usb> {
        Some(Usb {
            vendor,
            product,
            serial: serial.map(str::to_owned),
        })
    }

    #[test]
    fn only_the_chips_own_usb_gets_the_watchdogs_reset() {
        let options = |board, usb: Option<Usb>| tool_options(board, usb.as_ref()).join(" ");
        assert_eq!(
            options(Board::Esp32c3, usb(0x303A, 0x1001, None)),
            "--after watchdog-reset"
        );
        assert_eq!(options(Board::Esp32c3, usb(0x10C4, 0xEA60, None)), "");
        assert_eq!(options(Board::Esp32c3, None), "");
        assert_eq!(options(Board::Uno, usb(0x303A, 0x1001, None)), "");
    }

    #[test]
    fn a_port_is_followed_by_its_serial_number_alone() {
        let afterwards = |serial_before, serial_now| {
            let before = SerialConfig {
                port: "old".to_owned(),
                baud: 0,
                usb: usb(0x303A, 0x1001, serial_before),
            };
            let now = Port {
                path: "new".to_owned(),
                usb: usb(0x303A, 0x1001, serial_now),
                product: None,
            };
            port_afterwards(&before, &[now]).to_owned()
        };
        assert_eq!(afterwards(Some("A"), Some("A")), "new");
        assert_eq!(afterwards(Some("A"), Some("B")), "old");
        assert_eq!(afterwards(None, None), "old");
    }

    #[test]
    fn a_silent_board_gets_advice_for_its_own_kind() {
        let bridge = usb(0x1A86, 0x7523, None);
        assert!(advice(Board::Esp32c3, bridge.as_ref()).contains("UART bridge"));
        assert!(
            advice(Board::Esp32c3, usb(0x303A, 0x1001, None).as_ref()).contains("reset button")
        );
        assert!(advice(Board::ProMini, bridge.as_ref()).contains("pro-mini-8mhz"));
    }
}
