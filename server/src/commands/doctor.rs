//! Says whether this installation can run a model, and which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use medladder_core::format::bytes;
use medladder_runner::doctor::{
    DeviceInfo, Fit, Installation, installation, registered_fits, require_room,
};
use rustix::fs::{Access, access};
use serde::Serialize;

use crate::terminal::{print_error, print_lines, print_text};

#[derive(clap::Args)]
pub struct Doctor {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    data: PathBuf,
    data_free_bytes: Option<u64>,
    #[serde(flatten)]
    installation: Installation,
    models: BTreeMap<String, Fit>,
}

pub async fn doctor(data: &Path, Doctor { json }: Doctor) -> Result<()> {
    let mut report = Report {
        version: crate::VERSION.as_str(),
        data: std::path::absolute(data)?,
        data_free_bytes: None,
        installation: installation().await,
        models: BTreeMap::new(),
    };
    if let Err(error) = report.examine_data().await {
        report.installation.faults.push(format!("{error:#}"));
    }
    let written = match json {
        true => print_text(&serde_json::to_string_pretty(&report)?),
        false => print_lines(report.lines()),
    };
    // A closed pipe must not hide a fault.
    if let Some((last, others)) = report.installation.faults.split_last() {
        others.iter().for_each(|fault| print_error(fault));
        bail!("{last}");
    }
    Ok(written?)
}

impl Report {
    async fn examine_data(&mut self) -> Result<()> {
        let unusable = format!(
            "Cannot write to the data folder {}; choose another with --data",
            self.data.display()
        );
        self.data_free_bytes = require_room(writable_folder(&self.data).context(unusable)?)?;
        self.models = registered_fits(&self.data, self.version).await?;
        Ok(())
    }

    fn lines(&self) -> Vec<String> {
        let found = &self.installation;
        let row = |label: &str, value: Option<String>| {
            format!("{label:<13} {}", value.as_deref().unwrap_or("not found"))
        };
        let space = (self.data_free_bytes).map_or("cannot be used".into(), |free| {
            format!("{} free", bytes(free))
        });
        let libtorch = found.libtorch.as_ref().map(|libtorch| {
            let version = libtorch.version.as_deref().unwrap_or("unknown version");
            format!("{version} in {}", libtorch.folder.display())
        });
        let engine = found.engine.as_ref().map(|engine| {
            let state = match found.machine {
                Some(_) => "starts",
                None => "does not start",
            };
            format!("{}, {state}", engine.display())
        });
        let mut lines = vec![
            row("MedLadder", Some(self.version.into())),
            row("Data", Some(format!("{}, {space}", self.data.display()))),
            row("libtorch", libtorch),
            row("Engine", engine),
        ];
        let Some(machine) = &found.machine else {
            return lines;
        };
        for info in [&machine.cpu].into_iter().chain(&machine.gpus) {
            lines.push(row(&info.device.to_string(), Some(describe_device(info))));
        }
        if machine.gpus.is_empty() || machine.gpu_fault.is_some() {
            lines.push(row("GPU", machine.gpu_fault.clone()));
        }
        lines.extend([String::new(), "With all memory free:".into()]);
        let registered = self.models.iter().map(|(name, fit)| (name.as_str(), fit));
        for (name, fit) in (found.yi_34b.iter().map(|fit| ("Yi-34B", fit))).chain(registered) {
            let label = match fit.precision {
                Some(precision) => format!("{name} {precision}"),
                None => name.to_owned(),
            };
            let verdict = match &fit.obstacle {
                Some(obstacle) => format!("no: {obstacle}"),
                None => format!("fits on {}", fit.devices.join(", ")),
            };
            lines.push(row(&label, Some(verdict)));
        }
        lines
    }
}

/// The folder, or the one in which it would be made.
fn writable_folder(data: &Path) -> Result<&Path> {
    let nearest = data.ancestors().find(|folder| folder.exists());
    let nearest = nearest.unwrap_or(data);
    ensure!(nearest.is_dir(), "{} is not a folder", nearest.display());
    access(nearest, Access::WRITE_OK | Access::EXEC_OK)?;
    Ok(nearest)
}

fn describe_device(info: &DeviceInfo) -> String {
    let (free, total) = (bytes(info.free_bytes), bytes(info.total_bytes));
    format!("{}, {free} free of {total}", info.name)
}
