//! Clusters: what a node's samples fall into, with no labels at all.

mod axes;
mod draw;
mod newer_samples;
mod scatter;
mod settings_form;
mod side_panels;

use std::sync::Arc;

use tacit_lab::NodeNumber;
use tacit_protocol::MAX_CLUSTERS;

use self::axes::Axes;
use crate::ui::action::ClustersAction;
use crate::ui::command::Command;
use crate::ui::jobs::{Job, ModelToStore, Task};
use crate::ui::movement::stepped;
use crate::ui::prompts::{labels, uploads};
use crate::ui::results::{ClusterSettings, NodeClusters};
use crate::ui::shared::Shared;

pub enum ClustersEvent {
    Asked(ClustersAction),
    /// The result is among what is shared, since Review shows it too.
    Clustered,
}

#[derive(Default)]
pub struct Clusters {
    settings: ClusterSettings,
    /// What the work that is running or done was asked for.
    last_order: Option<ClusteringOrder>,
    task: Option<Task>,
    chosen_axes: Option<Axes>,
    /// A position among the centres.
    selected: usize,
}

#[derive(PartialEq)]
struct ClusteringOrder {
    node: NodeNumber,
    settings: ClusterSettings,
}

impl Clusters {
    pub fn handle(&mut self, event: ClustersEvent, shared: &Shared) -> Vec<Command> {
        match event {
            ClustersEvent::Asked(action) => self.perform(action, shared),
            ClustersEvent::Clustered => {
                self.task = None;
                self.move_selection(0, shared);
                Vec::new()
            }
        }
    }

    pub fn refresh(&mut self, shared: &Shared) -> Vec<Command> {
        let mut commands = vec![Command::FollowSamples { page_size: 1 }];
        commands.extend(self.start_if_needed(shared));
        commands
    }

    /// New settings take effect at the next refresh.
    fn perform(&mut self, action: ClustersAction, shared: &Shared) -> Vec<Command> {
        match (action, shared.clusters()) {
            (ClustersAction::Find, _) => return Vec::from_iter(self.start_if_needed(shared)),
            (ClustersAction::OpenSettings, _) => return vec![settings_form::open(&self.settings)],
            (ClustersAction::Upload, _) => return self.upload(shared),
            (ClustersAction::FindAgain, _) => self.last_order = None,
            (ClustersAction::Configure(settings), _) => self.settings = *settings,
            (ClustersAction::SelectCluster(way), _) => self.move_selection(way.step(), shared),
            (ClustersAction::ChangeK(way), _) => {
                let k = self.settings.options.k.saturating_add_signed(way.step());
                self.settings.options.k = k.clamp(1, MAX_CLUSTERS);
            }
            (_, None) => {}
            (ClustersAction::TakeSuggestedK, Some(clusters)) => {
                self.settings.options.k = clusters.clustered.suggestion.k;
            }
            (ClustersAction::NextChannelAcross, Some(clusters)) => {
                self.chosen_axes = Some(self.axes(clusters).next_across(clusters.channels.len()));
            }
            (ClustersAction::NextChannelUp, Some(clusters)) => {
                self.chosen_axes = Some(self.axes(clusters).next_up(clusters.channels.len()));
            }
            (ClustersAction::NameSelected, Some(clusters)) => {
                if let Some(centre) = clusters.clustering().centres.get(self.selected) {
                    return vec![labels::cluster_menu(centre.cluster, shared)];
                }
            }
        }
        Vec::new()
    }

    /// One clustering runs at a time, however fast the keys come.
    fn start_if_needed(&mut self, shared: &Shared) -> Option<Command> {
        let node = &shared.selected_node()?.entry;
        let order = ClusteringOrder {
            node: node.number,
            settings: self.settings.clone(),
        };
        if self.task.is_some() || self.last_order.as_ref() == Some(&order) {
            return None;
        }
        self.last_order = Some(order);
        let job = Job::Cluster {
            node: Box::new(node.clone()),
            settings: self.settings.clone(),
        };
        Some(Command::start_task(job, &mut self.task))
    }

    fn move_selection(&mut self, steps: isize, shared: &Shared) {
        let clusters = shared.clusters();
        let count = clusters.map_or(0, |clusters| clusters.clustering().centres.len());
        self.selected = stepped(self.selected, steps, count);
    }

    fn axes(&self, clusters: &NodeClusters) -> Axes {
        let count = clusters.channels.len();
        match self.chosen_axes {
            Some(axes) => axes.within(count),
            None => Axes::last_and_first(count),
        }
    }

    /// Whether the clusters on the screen are those of the present settings.
    fn is_up_to_date(&self) -> bool {
        let order = self.last_order.as_ref();
        self.task.is_none() && order.is_some_and(|order| order.settings == self.settings)
    }

    fn upload(&self, shared: &Shared) -> Vec<Command> {
        if self.is_up_to_date()
            && let Some(clusters) = shared.clusters()
            && let Some(node) = shared.selected_node()
        {
            let model = ModelToStore::Clusters {
                clusters: Arc::clone(clusters),
                board: node.entry.clustering_board(),
            };
            uploads::store_and_upload(node.entry.name.clone(), model)
        } else {
            vec![Command::refuse("There is no clustering to upload yet.")]
        }
    }
}
