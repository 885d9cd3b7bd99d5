//! `tacit ports`

use color_eyre::eyre::Result;
use tacit_link::ports::{self, Port};

use super::output::table::{Table, left, or_dash};
use super::output::{self, Format};

/// List this machine's serial ports
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let ports = ports::list();
    if args.format.json {
        return output::print_json(&ports);
    }
    if !ports.is_empty() {
        print_table(&ports);
    }
    if ports.iter().all(|port| port.usb.is_none()) {
        print_line!(
            "No USB serial port. Plug a board in with a cable that carries data, \
             or try `tacit sim`."
        );
    }
    Ok(())
}

/// The ports that a board may be behind.
pub fn usb_ports() -> Vec<Port> {
    let mut ports = ports::list();
    ports.retain(|port| port.usb.is_some());
    ports
}

fn print_table(ports: &[Port]) {
    let mut table = Table::new([
        left("port"),
        left("usb"),
        left("product"),
        left("serial number"),
    ]);
    for port in ports {
        let usb = port.usb.as_ref();
        table.add_row([
            port.path.clone(),
            or_dash(usb.map(|usb| format!("{:04x}:{:04x}", usb.vendor, usb.product))),
            or_dash(port.product.as_ref()),
            or_dash(usb.and_then(|usb| usb.serial.as_ref())),
        ]);
    }
    table.print();
}
