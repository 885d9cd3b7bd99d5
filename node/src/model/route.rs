//! Which code gives a model's label, as chosen when it is loaded.

use super::layout::{Kernel, Layout};
use super::{planes, trees};

/// The quickest way from a model's features to its label. The paper's binary models, which have no
/// state, need no verdict, and nor does the usual settled one.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Route {
    Unloaded = 0,
    BinaryPlane = 1,
    BinaryTree = 2,
    BinarySquares = 4,
    BinaryForest = 8,
    /// A binary plane under a rule.
    SettledPlane = 16,
    SettledPlaneWithTraces = 32,
    /// Any model whose features are its readings.
    WithoutTraces = 64,
    WithTraces = 128,
}

impl Route {
    pub fn choose(layout: &Layout, parameters: &[u8], is_part: bool) -> Self {
        let is_binary = layout.classes == 2 && !is_part;
        let is_linear = matches!(layout.kernel, Kernel::Planes | Kernel::Pairs);
        let has_traces = layout.features > layout.channels;
        if is_binary && is_linear && layout.has_rule() {
            return if has_traces {
                Self::SettledPlaneWithTraces
            } else {
                Self::SettledPlane
            };
        }
        if has_traces {
            return Self::WithTraces;
        }
        if !is_binary || layout.has_rule() {
            return Self::WithoutTraces;
        }
        match layout.kernel {
            Kernel::Planes | Kernel::Pairs if planes::starts_plain(parameters) => Self::BinaryPlane,
            Kernel::Planes | Kernel::Pairs => Self::WithoutTraces,
            Kernel::Squares => Self::BinarySquares,
            Kernel::Trees if trees::is_single(parameters) => Self::BinaryTree,
            Kernel::Trees => Self::BinaryForest,
        }
    }

    /// By bits, so that the compiler tests the routes in the order written.
    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        self as u8 & other as u8 != 0
    }
}
