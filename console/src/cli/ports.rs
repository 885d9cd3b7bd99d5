use std::path::Path;

use color_eyre::eyre::Result;
use tacit_link::ports;

use super::output::{self, cell};

/// List this machine's serial ports
#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, _lab: &Path) -> Result<()> {
    let ports = ports::list();
    if args.json {
        return output::json(&ports);
    }
    if !ports.is_empty() {
        let rows = ports.iter().map(|port| {
            let usb = port.usb.as_ref();
            let id = usb.map(|usb| format!("{:04x}:{:04x}", usb.vendor, usb.product));
            vec![
                port.path.clone(),
                cell(id),
                cell(port.product.as_ref()),
                cell(usb.and_then(|usb| usb.serial.as_ref())),
            ]
        });
        output::table(&["port", "usb", "product", "serial number"], rows);
    }
    if ports.iter().all(|port| port.usb.is_none()) {
        say!(
            "No USB serial port. Plug a board in with a cable that carries data, or try `tacit sim`."
        );
    }
    Ok(())
}
