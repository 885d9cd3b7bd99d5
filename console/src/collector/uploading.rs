//! Saying what each node should run. The sink sees to the rest.

use std::sync::Arc;

use color_eyre::eyre::{Result, ensure, eyre};
use tacit_lab::{NodeEntry, names};
use tacit_protocol::Readings;
use tacit_sink::{Program, Sink};

use super::Collector;

impl Collector {
    /// A node whose model cannot be read is left with what it runs.
    pub(super) fn load_models(&mut self) {
        let ids = self
            .lab
            .roster
            .nodes
            .iter()
            .flat_map(|node| [&node.model, &node.previous])
            .flatten();
        for id in ids.cloned().collect::<Vec<_>>() {
            if let Err(error) = self.program(&id) {
                self.warn(format!("{error:#}"));
            }
        }
    }

    fn program(&mut self, id: &str) -> Result<Arc<Program>> {
        if let Some(program) = self.sink.program(id) {
            return Ok(Arc::clone(program));
        }
        let program = Arc::new(Program::new(self.lab.model(id)?)?);
        self.sink.register_program(Arc::clone(&program));
        Ok(program)
    }

    pub(super) fn set_trained(&mut self, models: &[(String, String)]) -> Result<String> {
        let mut roster = self.lab.roster.clone();
        for (node, model) in models {
            let position = roster.position(node)?;
            roster.nodes[position].trained = Some(self.lab.model(model)?.id);
        }
        self.adopt(roster)?;
        Ok("`tacit upload` sends what was trained.".to_owned())
    }

    pub(super) fn upload(&mut self, nodes: &[String], model: Option<&str>) -> Result<String> {
        let choose = |node: &NodeEntry| model.map(str::to_owned).or_else(|| node.trained.clone());
        self.assign(
            nodes,
            choose,
            "no trained model yet. Run `tacit train` first",
        )
    }

    pub(super) fn roll_back(&mut self, nodes: &[String]) -> Result<String> {
        self.assign(
            nodes,
            |node| node.previous.clone(),
            "no earlier model to return to",
        )
    }

    /// Gives each node the model that `choose` names, or none of them any. When all nodes are meant, one
    /// without a choice is passed over.
    fn assign(
        &mut self,
        nodes: &[String],
        choose: impl Fn(&NodeEntry) -> Option<String>,
        lack: &str,
    ) -> Result<String> {
        let (mut roster, mut assigned) = (self.lab.roster.clone(), Vec::new());
        let positions = self.positions(nodes)?;
        ensure!(
            !positions.is_empty(),
            "the lab has no board yet. Plug one in, and start with `tacit run --serial PORT`"
        );
        for position in positions {
            let node = &mut roster.nodes[position];
            let Some(id) = choose(node) else {
                ensure!(nodes.is_empty(), "`{}` has {lack}", node.name);
                continue;
            };
            let program = self.program(&id)?;
            program.check_fit(node)?;
            node.assign_model(&program.stored);
            assigned.push((position, program));
        }
        let (_, first) = assigned.first().ok_or_else(|| eyre!("there is {lack}"))?;
        let is_one_model = assigned
            .iter()
            .all(|(_, program)| program.stored.title() == first.stored.title());
        let what = if is_one_model {
            first.stored.title()
        } else {
            "their models".to_owned()
        };
        let whom = names::listed(
            assigned
                .iter()
                .map(|&(position, _)| roster.nodes[position].name.as_str()),
        );
        assigned
            .iter()
            .for_each(|&(position, _)| self.sink.forget_failure(position));
        self.adopt(roster)?;
        let when = if self.started.is_some() {
            ""
        } else {
            " when the collector next runs"
        };
        Ok(format!("Uploading {what} to {whom}{when}."))
    }

    pub(super) fn feed(&mut self, node: &str, samples: &[Vec<i16>]) -> Result<String> {
        let position = self.lab.roster.position(node)?;
        let is_fed = self.lab.roster.nodes[position]
            .settings()
            .is_some_and(|settings| settings.fed);
        ensure!(
            is_fed,
            "`{node}` reads its own sensors. Change that with `tacit node set {node} --fed on`"
        );
        let readings = samples.iter().map(|sample| {
            Readings::from_slice(sample).map_err(|_| eyre!("a sample has too many channels"))
        });
        self.sink.feed(position, readings.collect::<Result<_>>()?)?;
        self.with_sink(Sink::tick);
        Ok(format!("{} samples wait for {node}.", samples.len()))
    }
}
