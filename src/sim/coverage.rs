//! Which rows of which charts have fired.

use std::fmt;

use xactor_fsm::__private::row_text;

use crate::{Chart, ChartInfo, Notice, Observer, RowInfo, Transition};

/// Counts how often each row of each chart has fired. It displays the rows that never did.
///
/// A search gives one. It is also an [`Observer`], for a host, or a scheduler that
/// [records notices](crate::Scheduler::record_notices).
#[derive(Clone, Default)]
pub struct Coverage {
    charts: Vec<(&'static ChartInfo, Vec<u64>)>,
    /// A constant may have several addresses. Each one that was met, and its place in `charts`.
    addresses: Vec<(&'static ChartInfo, usize)>,
}

/// One row of a chart. It displays as its file and line, then as it is written.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The chart.
    pub chart: &'static ChartInfo,
    /// The row.
    pub info: &'static RowInfo,
    /// How often it fired.
    pub fired: u64,
}

impl Coverage {
    /// Counts a chart's rows as missed even if it never runs.
    pub fn include<T: Chart>(&mut self) {
        self.counts(T::INFO);
    }

    /// Adds the counts of another search or test.
    pub fn merge(&mut self, other: &Self) {
        for (chart, theirs) in &other.charts {
            self.counts(chart).iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += theirs);
        }
    }

    /// Every row, by file and line.
    pub fn rows(&self) -> Vec<Row> {
        let rows = self.charts.iter().flat_map(|&(chart, ref counts)| {
            chart.rows.iter().zip(counts).map(move |(info, &fired)| Row { chart, info, fired })
        });
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| (row.chart.file, row.info.line));
        rows
    }

    /// The rows that never fired, by file and line.
    pub fn missed(&self) -> Vec<Row> {
        self.rows().into_iter().filter(|row| row.fired == 0).collect()
    }

    /// Fails a test on a row that never fired.
    ///
    /// # Panics
    /// There is one, or no chart was seen at all.
    #[track_caller]
    pub fn assert_complete(&self) {
        assert!(!self.charts.is_empty(), "no chart was seen; does the scheduler record notices?");
        assert!(self.missed().is_empty(), "some rows never fired\n{self}");
    }

    pub(super) fn counts(&mut self, chart: &'static ChartInfo) -> &mut [u64] {
        let met = self.addresses.iter().find(|(address, _)| std::ptr::eq(*address, chart));
        let place = met.map(|&(_, place)| place).unwrap_or_else(|| self.meet(chart));
        &mut self.charts[place].1
    }

    #[cold]
    fn meet(&mut self, chart: &'static ChartInfo) -> usize {
        let place =
            self.charts.iter().position(|(known, _)| *known == chart).unwrap_or_else(|| {
                self.charts.push((chart, vec![0; chart.rows.len()]));
                self.charts.len() - 1
            });
        self.addresses.push((chart, place));
        chart
            .states
            .iter()
            .filter_map(|state| state.chart)
            .for_each(|inner| _ = self.counts(inner));
        place
    }
}

impl<M> Observer<M> for Coverage {
    fn noticed(&mut self, notice: &Notice) {
        if let Notice::Transition(Transition { table, row, .. })
        | Notice::AuxiliaryRow { table, row, .. } = *notice
            && let Some(chart) = ChartInfo::of(table)
            && let Some(count) = self.counts(chart).get_mut(row)
        {
            *count += 1;
        }
    }

    fn wants_deliveries(&self) -> bool {
        false
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rows in self.rows().chunk_by(|a, b| a.chart == b.chart) {
            let (chart, missed) = (rows[0].chart, rows.iter().filter(|row| row.fired == 0));
            let fired = rows.len() - missed.clone().count();
            writeln!(f, "{}: {fired} of {} rows fired", chart.name, rows.len())?;
            missed.into_iter().try_for_each(|row| writeln!(f, "  never fired: {row}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.chart.file, self.info.line, row_text(self.chart, self.info))
    }
}

/// Without the whole chart, so that a failed assertion can be read.
impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row").field("row", &self.to_string()).field("fired", &self.fired).finish()
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}
