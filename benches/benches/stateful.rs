//! `crsr explore` on a million states and `crsr monitor` on long traces, each with its peak memory on Linux.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

/// Six users, each with one of the ten sets of up to two roles that the bank's policy allows.
const MILLION_STATES: &str = "
model: Branch
actors: [Admin]
state:
  assigned: { u1: [], u2: [], u3: [], u4: [], u5: [], u6: [] }
operations:
  Assign:
    in: { user: $assigned, role: [Accountant, Cashier, Teller, Greeter] }
    pre: size(assigned[user]) < 2 && !(role in assigned[user])
    authorize: { role: $actor, action-id: assign, new-role: $role, held-role: '$assigned[user]' }
    effect:
      assigned[user]: $set(assigned[user] + [role])
    post: role in assigned[user]
invariants:
  SSD: assigned.all(u, !('Accountant' in assigned[u] && 'Cashier' in assigned[u]))
";

/// The accesses that wait for their review at any time.
const OPEN: u64 = 1000;

fn example(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(path)
}

fn write_trace(path: &Path, events: u64) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for step in 0..events / 2 + OPEN {
        let (day, second) = (1 + step / 864_000, step / 10 % 86_400);
        let time =
            format!("2024-03-{day:02}T{:02}:{:02}:{:02}Z", second / 3600, second / 60 % 60, second % 60);
        if step < events / 2 {
            let fields =
                format!(r#""actor": "doctor-{}", "record": "r-{step}", "reason": "unconscious""#, step % 50);
            writeln!(out, r#"{{"time": "{time}", "event": "EmergencyAccess", {fields}}}"#)?;
        }
        if let Some(record) = step.checked_sub(OPEN) {
            writeln!(
                out,
                r#"{{"time": "{time}", "event": "Review", "actor": "officer", "record": "r-{record}"}}"#
            )?;
        }
    }
    out.flush()
}

/// Runs `command` once, and prints the most memory that it was seen to hold.
fn print_peak(label: &str, command: &mut Command) {
    let (mut child, mut peak) = (command.spawn().expect("crsr starts"), None);
    while child.try_wait().expect("crsr can be waited for").is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map(str::to_owned).or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    println!("{label}: peak memory {}", peak.as_deref().map_or("unknown", str::trim));
}

fn measure(criterion: &mut Criterion, name: &str, elements: u64, arguments: &[&Path]) {
    let mut command = crsr_benches::crsr();
    command.arg(name).args(arguments).stdout(Stdio::null());
    print_peak(&format!("{name}/{elements}"), &mut command);
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(elements));
    group.bench_function(BenchmarkId::from_parameter(elements), |bencher| {
        bencher.iter(|| assert!(command.status().is_ok_and(|status| status.success())));
    });
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let (model, trace) = (scratch.path().join("branch.model.yaml"), scratch.path().join("audit.jsonl"));
    fs::write(&model, MILLION_STATES).expect("the model is written");
    measure(
        &mut criterion,
        "explore",
        1_000_000,
        &[&model, Path::new("--policy"), &example("bank/bank.xml")],
    );
    for events in [200_000, 2_000_000] {
        write_trace(&trace, events).expect("the trace is written");
        measure(&mut criterion, "monitor", events, &[&example("emergency/emergency.model.yaml"), &trace]);
    }
    criterion.final_summary();
}
