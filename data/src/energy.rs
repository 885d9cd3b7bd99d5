//! Energy profiles: what a node draws from its battery.

/// Each profile's name and TOML. The first is the default.
pub const PROFILES: [(&str, &str); 5] = [
    ("bare", include_str!("../energy/bare.toml")),
    ("pro-mini", include_str!("../energy/pro-mini.toml")),
    ("uno", include_str!("../energy/uno.toml")),
    ("esp32", include_str!("../energy/esp32.toml")),
    ("esp32-c3", include_str!("../energy/esp32-c3.toml")),
];

/// The sensors that every profile knows, after its own.
pub const SENSORS: &str = include_str!("../energy/sensors.toml");
