//! A PDP that is a command: the request on its standard input, the response on its standard output.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::{MAX_RESPONSE_BYTES, Reply};

/// Ends a process that has not ended, with whatever it started.
pub(crate) struct Running {
    shell: Child,
    has_ended: bool,
}

impl Running {
    /// Its input, output and errors.
    pub fn streams(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.shell.stdin.take(), self.shell.stdout.take(), self.shell.stderr.take())
    }

    /// Waits for a process that is about to end; none if it outlasts `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.shell.try_wait().ok()? {
                Some(status) => {
                    self.has_ended = true;
                    return Some(status);
                }
                None => thread::sleep(limit.checked_sub(start.elapsed())?.min(Duration::from_millis(1))),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.shell),
                rustix::process::Signal::KILL,
            );
            let _ = self.shell.kill();
            let _ = self.shell.wait();
        }
    }
}

pub(crate) fn start(command: &str) -> io::Result<Running> {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut shell = Command::new(program);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    shell
        .args([flag, command])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map(|shell| Running { shell, has_ended: false })
}

/// Reads a pipe to its end on a thread of its own, so that no full pipe blocks the process.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|pipe| pipe.take(MAX_RESPONSE_BYTES).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

pub(super) fn run(command: &str, request: &str, timeout: Duration) -> Reply {
    match start(command) {
        Ok(running) => exchange(running, request.to_owned(), timeout)
            .unwrap_or_else(|| Reply::Silence(format!("it took more than {timeout:?}"))),
        Err(error) => Reply::Silence(format!("the shell did not start: {error}")),
    }
}

/// None if time runs out.
fn exchange(mut running: Running, request: String, timeout: Duration) -> Option<Reply> {
    let (start, (input, output, errors)) = (Instant::now(), running.streams());
    let left = || timeout.checked_sub(start.elapsed());
    // A command that does not read its input is judged by its output.
    thread::spawn(move || input.map(|mut input| input.write_all(request.as_bytes())));
    let (output, errors) = (drain(output), drain(errors));
    let output = output.recv_timeout(left()?).ok()?;
    // Its output is closed, so it is nearly always about to end.
    let status = running.wait(left()?)?;
    Some(match status.success() {
        true => Reply::Answer(output),
        false => Reply::Refusal(status.to_string(), errors.recv_timeout(left()?).ok()?),
    })
}
