//! Asking the network for an address, within one attempt to reach the console.

use embassy_net::{Config, DhcpConfig};

/// smoltcp repeats a lost discovery after 10 s and a lost request after 5 s, and an attempt on
/// battery lasts 12 s. This makes them 2 s and 1 s.
const RETRY_SPEED_UP: u32 = 5;

/// What a firmware gives its network stack.
pub fn dhcp_config() -> Config {
    let mut dhcp = DhcpConfig::default();
    dhcp.retry_config.discover_timeout /= RETRY_SPEED_UP;
    dhcp.retry_config.initial_request_timeout /= RETRY_SPEED_UP;
    Config::dhcpv4(dhcp)
}
