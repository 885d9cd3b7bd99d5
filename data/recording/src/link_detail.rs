//! Channels that tell of a device's radio or its running, and nothing of the room.

use itertools::Itertools;

use crate::field_names::last_key;
use crate::names::{is_one_of, key, listed, words};
use crate::quantity::Quantity;
use crate::select::{ChannelName, Fit};
use crate::{Channel, NodeLog, Recording};

// Each term is one to three words, written without spaces or punctuation.

/// The strength at which a message was received.
const STRENGTHS: &str = "rssi rssis rssic rssidbm signalstrength signaldbm signallevel wifisignal \
                         wifistrength wifidbm rxpower rxlevel rsrp";
const OF_THE_RADIO: &str = "snr lsnr lorasnr sinr rsrq csq lqi linkquality signalquality \
                            wifiquality wifichannel txpower transmitpower spreadingfactor \
                            spreadfactor datarate coderate codingrate airtime timeonair rfchain \
                            channelindex channelutilization airutiltx fport hopcount hoplimit \
                            hopsaway hopstart";
const COUNTERS: &str = "fcnt fcntup fcntdown framecount framecounter packetcount packetcounter \
                        packetid packetnumber packetloss packetslost packetssent packetsreceived \
                        txpackets rxpackets msgcount messagecount messagecounter seqno seqnum \
                        seqnumber sequencenumber mqttcount linkcount reconnects bootcount \
                        rebootcount restartcount msg seq boot readingid readingnumber";
/// These count messages only as a whole name.
const LAST_OF_COUNTERS: &str = "packet pkt";
const OF_THE_FIRMWARE: &str = "uptime uptimesec heap freeheap heapfree freemem freememory freeram \
                               ramfree memfree mem loadavg looptime firmware hardware fw version baud baudrate";
/// Whatever lies below one of these in a dotted path is about the link.
const SECTIONS: &str = "wifi wifista rxinfo txinfo rxmetadata gateways hotspots";
const LONGEST_TERM: usize = 3;

/// Whether a channel's name shows it to be about the link, as `Wifi.RSSI`, `f_cnt` and `Uptime` do.
///
/// `noise`, `frequency`, `channel` and a battery can be true readings, and are not.
pub fn is_link_detail(name: &str) -> bool {
    let mut sections = name.rsplit(['.', '/']).skip(1);
    sections.any(|section| is_one_of(&key(section), SECTIONS))
        || is_one_of(&last_key(name), LAST_OF_COUNTERS)
        || [STRENGTHS, OF_THE_RADIO, COUNTERS, OF_THE_FIRMWARE]
            .iter()
            .any(|terms| is_about(name, terms))
}

/// Whether a channel is the strength at which the device is received, or receives.
pub fn is_signal_strength(name: &str) -> bool {
    is_about(name, STRENGTHS)
}

/// Whether a channel's name says that its radio is Wi-Fi. A bare `rssi` may be of any radio.
pub fn is_of_wifi(name: &str) -> bool {
    let key = key(name);
    key.contains("wifi") || key.contains("wlan")
}

/// Whether `name` has one of `terms`, and no quantity after it, as `heap_temperature` has.
fn is_about(name: &str, terms: &str) -> bool {
    let words = words(name);
    (1..=words.len()).any(|end| {
        let ends_a_term = (end.saturating_sub(LONGEST_TERM)..end).any(|start| {
            let term = words[start..end].concat();
            is_one_of(term.trim_end_matches(char::is_numeric), terms)
        });
        ends_a_term && Quantity::named(&words[end..].join(" ")).is_none()
    })
}

impl NodeLog {
    /// Its readings and its link details. If it has only the latter, as in Wi-Fi sensing, those are
    /// its readings.
    pub(crate) fn readings_and_link(&self) -> (Vec<&Channel>, Vec<&Channel>) {
        let channels = self.channels.iter();
        let (link, readings): (Vec<_>, _) =
            channels.partition(|channel| is_link_detail(&channel.name));
        match readings[..] {
            [] => (link, readings),
            _ => (readings, link),
        }
    }

    /// Returns the names of the dropped channels. Rows that held nothing else go with them.
    fn drop_link_details(&mut self, features: &[String]) -> Vec<String> {
        let is_asked_for = |channel: &Channel| {
            let name = ChannelName::of(&self.name, channel);
            let mut fits = features.iter().filter_map(|feature| name.fit(feature));
            fits.any(|fit| fit != Fit::WholeNode)
        };
        let (_, link) = self.readings_and_link();
        let unwanted = link.into_iter().filter(|channel| !is_asked_for(channel));
        let names = Vec::from_iter(unwanted.map(|channel| channel.name.clone()));
        if !names.is_empty() {
            self.drop_rows_emptied_by(|node| {
                node.channels
                    .retain(|channel| !names.contains(&channel.name));
            });
        }
        names
    }
}

impl Recording {
    /// Leaves out the link details that `features` do not name, and returns a sentence that says
    /// so. A model of them would not last: a node cannot read what a gateway measures, and a
    /// counter only tells the time.
    pub fn drop_link_details(&mut self, features: &[String]) -> Option<String> {
        let nodes = self.nodes.iter_mut();
        let dropped = nodes.flat_map(|node| node.drop_link_details(features));
        let names = listed(dropped.unique().collect_vec());
        (!names.is_empty())
            .then(|| format!("Link details are left out unless --features names them: {names}."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_details_are_known_in_any_spelling() {
        let names = "rssi,RSSI (dBm),rssi2,snr,loRaSNR,linkquality,Link Quality,LQI,Wifi.RSSI,\
                     Wifi.Channel,wifi_signal,WiFi Signal dB,sensor.desk_signal_strength,txPower,\
                     settings.data_rate.lora.spreading_factor,f_cnt,fCnt,packet-count,UptimeSec,\
                     Free Heap,sys.ram_free,rxInfo.0.location.latitude,rx_metadata.2.channel_rssi";
        for name in names.split(',') {
            assert!(is_link_detail(name), "{name}");
        }
    }

    #[test]
    fn what_may_be_a_true_reading_is_none() {
        let names = "noise,frequency,channel,battery,voltage,power,count,people_count,signal,wifi,\
                     air_quality,heap_temperature,wifi_sensor.humidity,wifi_clients,2,";
        for name in names.split(',') {
            assert!(!is_link_detail(name), "{name}");
        }
    }
}
