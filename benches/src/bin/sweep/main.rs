//! Times every command of a `crsr` binary on inputs of many shapes and sizes, and prints tables.
//!
//! ```text
//! sweep CRSR FOLDER rules SIZE,SIZE… [FILTER]      each shape of policy
//! sweep CRSR FOLDER requests COUNT,COUNT… [FILTER]  each format of request, on one thread and on all
//! sweep CRSR FOLDER policies FILE,FILE… [FILTER]    given policies
//! sweep CRSR FOLDER scenarios SIZE,SIZE… [FILTER]  suites, models and traces
//! ```
//!
//! Only rows whose name holds FILTER are run. The inputs stay in FOLDER, for profiling. With `--cpu`
//! before CRSR, times are user plus system time, to 10 ms, which suits a busy machine.

mod inputs;
mod scenarios;
mod timer;

use std::path::{Path, PathBuf};

use crsr_benches::shape::Shape;
use timer::Timer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each runs in a folder that [`inputs::beside`] has filled. `repair`, `test` and `--suite` read what `generate` wrote.
const ON_POLICIES: &[(&str, &str)] = &[
    ("check", "check POLICY"),
    ("encode", "encode POLICY"),
    ("eval", "eval POLICY requests.jsonl"),
    ("mutate", "mutate POLICY --xml never --out mutants"),
    ("kill --no-prove", "kill POLICY --requests requests.jsonl --no-prove --report none --out out"),
    ("kill --no-prove, HTML", "kill POLICY --requests requests.jsonl --no-prove --report html --out out"),
    (
        "kill --no-prove, all reports",
        "kill POLICY --requests requests.jsonl --no-prove --report html,json,junit,sarif --out out",
    ),
    ("kill", "kill POLICY --requests requests.jsonl --out out"),
    ("kill, one request", "kill POLICY --requests one.jsonl --out out"),
    ("kill, all reports", "kill POLICY --requests requests.jsonl --report html,json,junit,sarif --out out"),
    ("generate", "generate POLICY --out tests"),
    ("generate xpa", "generate POLICY --operators xpa --out xpa"),
    ("generate mcdc", "generate POLICY --strategy mcdc --out mcdc"),
    ("generate rule-pair", "generate POLICY --strategy rule-pair --out pairs"),
    ("generate combinatorial", "generate POLICY --strategy combinatorial --out array"),
    ("generate random", "generate POLICY --strategy random --out random"),
    ("test", "test POLICY --requests tests"),
    ("generate --as suite", "generate POLICY --as suite --out suite"),
    ("test, YAML suite", "test suite"),
    ("kill --suite", "kill --suite suite --no-prove --report none --out out"),
    ("bench", "bench POLICY --seeds 1 --strategy adequate,crsr,random,mcdc --out bench"),
    ("bench paper", "bench POLICY --seeds 1 --protocol paper --out paper"),
    ("diff", "diff POLICY EDITED"),
    ("repair", "repair EDITED --requests tests"),
    ("show", "show MUTANT --policy POLICY"),
];

const ON_REQUESTS: [(&str, &str); 3] = [
    ("eval", "eval policy/policy.xml REQUESTS"),
    ("kill --no-prove", "kill policy/policy.xml --requests REQUESTS --no-prove --report none --out out"),
    ("kill", "kill policy/policy.xml --requests REQUESTS --out out"),
];

/// A row for each command, with a column for each folder and its policy.
fn time_policies(timer: &Timer, name: &str, policies: &[(PathBuf, PathBuf)]) -> Result<()> {
    let prepared = policies.iter().map(|(folder, policy)| inputs::beside(policy, folder));
    let words = prepared.collect::<Result<Vec<_>>>()?;
    for (command, line) in ON_POLICIES {
        let runs = policies.iter().zip(&words).map(|((folder, _), words)| (&**folder, words.fill(line)));
        timer.row(&format!("{name}: {command}"), runs)?;
    }
    Ok(())
}

fn time_shapes(timer: &Timer, folder: &Path, sizes: &[usize]) -> Result<()> {
    for shape in Shape::ALL {
        let name = format!("{shape:?}").to_lowercase();
        if ON_POLICIES.iter().any(|(command, _)| timer.wants(&format!("{name}: {command}"))) {
            let write = |&size: &usize| {
                let folder = folder.join(format!("{name}-{size}"));
                Ok((folder.clone(), shape.write(size, &folder.join("policy"))?))
            };
            time_policies(timer, &name, &sizes.iter().map(write).collect::<Result<Vec<_>>>()?)?;
        }
    }
    Ok(())
}

fn time_requests(timer: &Timer, folder: &Path, counts: &[usize]) -> Result<()> {
    let folders: Vec<_> = counts.iter().map(|count| folder.join(format!("requests-{count}"))).collect();
    folders.iter().zip(counts).try_for_each(|(folder, &count)| inputs::in_each_format(count, folder))?;
    for format in inputs::FORMATS {
        for (command, line) in ON_REQUESTS {
            for (threads, option) in [("one thread", " --jobs 1"), ("all threads", "")] {
                let line = line.replace("REQUESTS", format) + option;
                let runs =
                    folders.iter().map(|folder| (&**folder, line.split(' ').map(Into::into).collect()));
                timer.row(&format!("{format}: {command}, {threads}"), runs)?;
            }
        }
    }
    Ok(())
}

fn time_scenarios(timer: &Timer, folder: &Path, sizes: &[usize]) -> Result<()> {
    for (name, write, commands) in scenarios::WORKLOADS {
        if !commands.iter().any(|(command, _)| timer.wants(&format!("{name}: {command}"))) {
            continue;
        }
        let folders: Vec<_> =
            sizes.iter().map(|size| folder.join(format!("{name} {size}").replace(' ', "-"))).collect();
        for (folder, &size) in folders.iter().zip(sizes) {
            std::fs::create_dir_all(folder)?;
            write(size, folder)?;
        }
        for (command, line) in commands {
            let runs = folders.iter().map(|folder| (&**folder, line.split(' ').map(Into::into).collect()));
            timer.row(&format!("{name}: {command}"), runs)?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).peekable();
    let (counts_cpu, arguments) = (arguments.next_if_eq("--cpu").is_some(), Vec::from_iter(arguments));
    let [crsr, folder, table, columns, filter @ ..] = &arguments[..] else {
        return Err("use `sweep [--cpu] CRSR FOLDER rules|requests|policies|scenarios LIST [FILTER]`".into());
    };
    let (timer, folder) = (Timer::new(crsr, filter, counts_cpu)?, std::path::absolute(folder)?);
    let numbers = || columns.split(',').map(str::parse).collect::<std::result::Result<Vec<usize>, _>>();
    match table.as_str() {
        "rules" => time_shapes(&timer, &folder, &numbers()?),
        "requests" => time_requests(&timer, &folder, &numbers()?),
        "scenarios" => time_scenarios(&timer, &folder, &numbers()?),
        "policies" => columns.split(',').try_for_each(|file| {
            let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
            time_policies(&timer, &name, &[(folder.join(&*name), std::path::absolute(file)?)])
        }),
        other => Err(format!("there is no table `{other}`").into()),
    }
}
