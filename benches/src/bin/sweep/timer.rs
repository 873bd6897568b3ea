//! Runs commands under GNU `time`, and prints what they took.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// A command is run again, nine times at most, until it has had this long. It is run twice at least, since
/// a virtual machine may take seconds to give a first run its memory.
const ENOUGH: Duration = Duration::from_millis(500);

/// A command is stopped after this many seconds.
const PATIENCE: &str = "150";

pub struct Timer {
    crsr: PathBuf,
    filters: Vec<String>,
    counts_cpu: bool,
}

impl Timer {
    pub fn new(crsr: &str, filters: &[String], counts_cpu: bool) -> Result<Self> {
        Ok(Self { crsr: std::path::absolute(crsr)?, filters: filters.to_vec(), counts_cpu })
    }

    pub fn wants(&self, row: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| format!("{row}.").contains(filter))
    }

    /// The lower median of the times and the peak megabytes, or why the command did not finish.
    fn measure(&self, folder: &Path, arguments: &[OsString]) -> Result<(Duration, String)> {
        let (mut times, mut note) = (Vec::new(), String::new());
        while times.len() < 2 || (times.len() < 9 && times.iter().sum::<Duration>() < ENOUGH) {
            let mut command = Command::new("time");
            command
                .args(["--quiet", "--format", "%U %S %M", "timeout", PATIENCE])
                .arg(&self.crsr)
                .args(arguments);
            let start = Instant::now();
            let output = command.current_dir(folder).stdout(Stdio::null()).output()?;
            let (wall, errors) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
            let figures = errors.lines().last().unwrap_or_default().split(' ').flat_map(str::parse);
            let [user, system, kilobytes] = figures.collect::<Vec<f64>>()[..] else {
                return Err(format!("GNU `time` gave no figures: {errors}").into());
            };
            times.push(if self.counts_cpu { Duration::from_secs_f64(user + system) } else { wall });
            note = match output.status.code() {
                Some(0 | 1) => format!("{} MB", kilobytes as u64 / 1000),
                Some(2) => "refused".to_owned(),
                _ => "stopped".to_owned(),
            };
        }
        times.sort();
        Ok((times[(times.len() - 1) / 2], note))
    }

    /// Prints a row with a column for each run, and how many times the last but one the last took.
    pub fn row<'a>(&self, name: &str, runs: impl Iterator<Item = (&'a Path, Vec<OsString>)>) -> Result<()> {
        if !self.wants(name) {
            return Ok(());
        }
        let runs =
            runs.map(|(folder, arguments)| self.measure(folder, &arguments)).collect::<Result<Vec<_>>>()?;
        print!("{name:<44}");
        runs.iter().for_each(|(time, note)| print!("{:>10.1} ms {note:>8}", time.as_secs_f64() * 1e3));
        match runs[..] {
            [.., (before, _), (last, _)] => println!("{:>8.1}x", last.div_duration_f64(before)),
            _ => println!(),
        }
        Ok(())
    }
}
