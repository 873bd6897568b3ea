//! Chooses which parallel branch goes next, so that repeated runs go through every interleaving.

/// The choices of one run, which the next run counts on from like an odometer.
#[derive(Default)]
pub(super) struct Schedule {
    /// At each point with a choice: the branch taken, and how many there were.
    choices: Vec<(usize, usize)>,
    next: usize,
}

impl Schedule {
    /// One of `ready` branches.
    pub fn choose(&mut self, ready: usize) -> usize {
        if ready == 1 {
            return 0;
        }
        if self.next == self.choices.len() {
            self.choices.push((0, ready));
        }
        self.next += 1;
        // A deployed PDP may answer otherwise on a second run, and so leave fewer branches.
        self.choices[self.next - 1].0.min(ready - 1)
    }

    /// Moves to the next interleaving, if there is one.
    pub fn advance(&mut self) -> bool {
        self.choices.truncate(std::mem::take(&mut self.next));
        while let Some((taken, ready)) = self.choices.pop() {
            if taken + 1 < ready {
                self.choices.push((taken + 1, ready));
                return true;
            }
        }
        false
    }
}
