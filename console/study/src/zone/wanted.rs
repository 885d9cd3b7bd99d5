//! Which models a zone tries beside its nodes' own.

use tacit_learn::{Kind, Scheme};
use tacit_recording::Target;

use super::ZoneData;
use crate::Options;

const FUSED_KINDS: [Kind; 3] = [Kind::Lda, Kind::Logistic, Kind::Boost];

/// The sink is worth its traffic for what no node can run. LDA shows what fusing gives up.
const SINK_KINDS: [Kind; 3] = [Kind::Lda, Kind::SvmRbf, Kind::Forest];

pub(crate) struct Wanted {
    pub fused: Vec<Kind>,
    pub at_sink: Vec<Kind>,
    pub sink_schemes: Vec<Scheme>,
}

impl Wanted {
    /// Whether `options` name a scheme or a model that no node runs by itself.
    fn is_named(options: &Options) -> bool {
        let is_for_sink = |kind: &Kind| kind.runs_at_sink() && !kind.runs_on_node();
        let names_sink_model = options.models.iter().any(is_for_sink);
        options.schemes.iter().any(|scheme| scheme.spans_zone()) || names_sink_model
    }

    /// Whether a zone of that many nodes has more to choose than each node's model.
    pub fn has_choice(node_count: usize, options: &Options) -> bool {
        Self::is_named(options) || node_count > 1 && options.schemes.is_empty()
    }

    pub fn in_training(zone: &ZoneData, options: &Options) -> Self {
        let mut sink_schemes = options.schemes.clone();
        sink_schemes.retain(|scheme| matches!(scheme, Scheme::Full | Scheme::Shewhart));
        if options.schemes.is_empty() {
            let can_hold_back = !zone
                .nodes
                .iter()
                .any(|node| options.always_streaming.contains(node));
            sink_schemes.push(if can_hold_back {
                Scheme::Shewhart
            } else {
                Scheme::Full
            });
        }
        let at_sink = match (&options.models[..], &options.schemes[..]) {
            _ if sink_schemes.is_empty() || zone.dataset.target.holds_numbers() => Vec::new(),
            ([], []) => SINK_KINDS.to_vec(),
            ([], _) => Kind::at_sink().collect(),
            (named, _) => named
                .iter()
                .copied()
                .filter(|kind| kind.tells_classes())
                .collect(),
        };
        Self {
            fused: if Self::may_fuse(zone.nodes.len(), options) {
                Self::fused_kinds(&zone.dataset.target, options)
            } else {
                Vec::new()
            },
            at_sink,
            sink_schemes,
        }
    }

    pub fn may_fuse(node_count: usize, options: &Options) -> bool {
        options.schemes.contains(&Scheme::Fused) || node_count > 1 && options.schemes.is_empty()
    }

    /// Where only `fused` is asked for, a model that cannot be fused stays in, to be refused by
    /// name.
    pub fn fused_kinds(target: &Target, options: &Options) -> Vec<Kind> {
        if target.holds_numbers() {
            let kinds = Kind::FOR_NUMBERS.into_iter();
            return kinds.filter(|&kind| options.allows_model(kind)).collect();
        }
        if options.models.is_empty() {
            return FUSED_KINDS.to_vec();
        }
        let mut kinds = options.models.clone();
        kinds.retain(|kind| kind.tells_classes());
        let classes = target.classes.len();
        kinds.retain(|kind| kind.can_fuse(classes) || options.schemes == [Scheme::Fused]);
        kinds
    }
}
