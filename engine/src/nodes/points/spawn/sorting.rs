//! Sorting a spawner's points by their assets.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Column, Plane};
use pcg_kernels::groups::Groups;
use pcg_kernels::tape::{Fold, Results, Tally, Trace};

use crate::gpu::{Reader, Work};
use crate::nodes::Context;

/// A device filters the points once for each asset. With more than this, the host sorts them.
const FEW_ASSETS: usize = 64;

/// The points of one batch.
pub(super) struct Members<'a> {
    pub asset: &'a str,
    pub pose: Attributes,
    pub channels: Attributes,
}

impl<'a> Members<'a> {
    pub fn planes(&self) -> impl Iterator<Item = &Plane> {
        [&self.pose, &self.channels]
            .into_iter()
            .flat_map(Attributes::columns)
            .flat_map(Column::planes)
    }

    /// The groups in the order of their first points. A point that names no asset joins those that spell
    /// the `default` out.
    pub async fn by_asset(
        self,
        cx: &Context<'_>,
        assets: Option<&'a Column>,
        default: &str,
    ) -> Result<Vec<Self>> {
        let (gpu, table) = (cx.runner.gpu, assets.and_then(Column::strings));
        let (assets, table) = match assets.zip(table) {
            _ if self.pose.is_empty() => return Ok(Vec::new()),
            Some((assets, table)) => (&assets.planes()[0], table),
            None => return Ok(vec![self]),
        };
        if let Some(only) = assets.as_uniform() {
            return Ok(vec![Self { asset: table.get(only), ..self }]);
        }
        let (unnamed, spelt) = (table.find(""), table.find(default));
        let key = |word: u32| if Some(word) == unnamed { spelt.unwrap_or(word) } else { word };
        let count = table.entries().len();
        if gpu.keeps_transforms() && gpu.holds_only(assets) && count <= FEW_ASSETS {
            let keys = Vec::from_iter((0..count as u32).filter(|&word| key(word) == word));
            let filter = |&own: &u32| {
                self.filter(cx, assets, [own, unnamed.filter(|&it| key(it) == own).unwrap_or(own)])
            };
            let (work, stored): (Vec<_>, Vec<_>) = keys.iter().map(filter).unzip();
            let results = gpu.run_all(cx.exec, work, Reader::Later).await?;
            let mut groups = Vec::new();
            for ((results, (first, planes)), own) in results.into_iter().zip(stored).zip(keys) {
                if let Some(results) = results.filter(|it| it.counts[1] > 0) {
                    let members = self.filtered(table.get(own), &results, &planes)?;
                    groups.push((first.word(&results.tallies), members));
                }
            }
            groups.sort_unstable_by_key(|(first, _)| *first);
            return Ok(groups.into_iter().map(|(_, members)| members).collect());
        }

        gpu.fetch(cx.exec, &Vec::from_iter(self.planes().chain([assets]).cloned())).await?;
        let words = assets.words();
        let groups = Groups::by_key(cx.exec, self.pose.len(), |point| key(words.get(point)))?;
        let each = self.pose.bytes_when_empty() + self.channels.bytes_when_empty();
        let _batches = cx.exec.charge(groups.len() * each)?;
        let mut groups = Vec::from_iter((0..groups.len()).map(|group| groups.members(group)));
        groups.sort_unstable_by_key(|members| members[0]);
        let gather = |members: &[u32]| {
            Ok(Self {
                asset: table.get(words.get(members[0] as usize)),
                pose: self.pose.gather(cx.exec, members)?,
                channels: self.channels.subset(cx.exec, members)?,
            })
        };
        groups.into_iter().map(gather).collect()
    }

    /// A tape that keeps the points of either of two assets, with the tally of the first such point and
    /// the place of each plane among its results.
    fn filter(
        &self,
        cx: &Context,
        assets: &Plane,
        either: [u32; 2],
    ) -> (Work, (Tally, Vec<usize>)) {
        let trace = Trace::new();
        let asset = trace.load(assets);
        let [one, other] = either.map(|word| asset.eq(trace.uniform_word(word)));
        trace.keep(one | other);
        let first = trace.tally(Fold::First, trace.index());
        let planes = self.planes().map(|plane| trace.store(trace.load(plane))).collect();
        (cx.runner.work(&trace, self.pose.len()), (first, planes))
    }

    fn filtered(&self, asset: &'a str, results: &Results, planes: &[usize]) -> Result<Self> {
        let mut planes = planes.iter().map(|&plane| results.planes[plane].clone());
        let mut column = |it: &Column| Ok(it.with_planes(planes.by_ref().take(it.width())));
        let pose = self.pose.map(results.counts[1], &mut column)?;
        let mut channels = self.channels.map(results.counts[1], &mut column)?;
        channels.mark_ids(self.channels.has_ids());
        Ok(Self { asset, pose, channels })
    }
}
