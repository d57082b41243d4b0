//! Run state that persists between floors, apart from the hero: party, skill branches and boons.

use super::floor::derive_floor_seed;
use crate::content::{Boon, Branch, BranchNode, Class, Content, Id, PartyRole, Perks};
use crate::sim::{CommandError, Rng, RngStream};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Branches, boons and combos are stored by name, like all saved content references.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunProgress {
    /// The hero's role.
    pub role: PartyRole,
    pub hirelings: Vec<PartyRole>,
    pub floor: u32,
    /// The last floor whose stairs were reached.
    #[serde(rename = "cleared")]
    pub cleared_floor: u32,
    pub training: BTreeMap<PartyRole, BranchProgress>,
    pub boons: Vec<String>,
    /// The last floor after which a boon was taken.
    pub boon_floor: u32,
    /// The number of times that each combo has fired.
    pub combos: BTreeMap<String, u32>,
    pub secrets_found: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BranchProgress {
    pub branch: String,
    #[serde(rename = "nodes")]
    pub node_count: u32,
}

impl RunProgress {
    /// Ignores duplicates and the hero's own role in `hirelings`.
    pub fn new(content: &Content, class: Id<Class>, hirelings: &[PartyRole]) -> Self {
        let role = content.catacombs.get_class_role(content.classes.get_name(class));
        let hirelings = PartyRole::ALL
            .into_iter()
            .filter(|candidate| *candidate != role && hirelings.contains(candidate))
            .collect();
        let (training, boons, combos) = Default::default();
        Self { role, hirelings, floor: 1, cleared_floor: 0, training, boons, boon_floor: 0, combos, secrets_found: 0 }
    }

    /// Iterates over the party's roles, starting with the hero's.
    pub fn iter_members(&self) -> impl Iterator<Item = PartyRole> {
        let hirelings = PartyRole::ALL
            .into_iter()
            .filter(|candidate| *candidate != self.role && self.hirelings.contains(candidate));
        std::iter::once(self.role).chain(hirelings)
    }

    /// Returns the branch that `member` is locked to, and its unlocked nodes.
    pub fn get_branch<'a>(&self, content: &'a Content, member: PartyRole) -> Option<(&'a Branch, &'a [BranchNode])> {
        let training = self.training.get(&member)?;
        let branch = content.catacombs.roles[member].branches.iter().find(|branch| branch.id == training.branch)?;
        Some((branch, &branch.nodes[..branch.nodes.len().min(training.node_count as usize)]))
    }

    fn get_max_branch_length(&self, content: &Content, member: PartyRole) -> u32 {
        let branches = content.catacombs.roles[member].branches.iter();
        branches.map(|branch| branch.nodes.len() as u32).max().unwrap_or(0)
    }

    /// Returns the unspent points of `member`, capped by the number of nodes left to unlock.
    pub fn get_available_points(&self, content: &Content, member: PartyRole) -> u32 {
        match self.get_branch(content, member) {
            Some((branch, unlocked)) => {
                self.cleared_floor.min(branch.nodes.len() as u32).saturating_sub(unlocked.len() as u32)
            }
            None => self.cleared_floor.min(self.get_max_branch_length(content, member)),
        }
    }

    pub fn get_total_available_points(&self, content: &Content) -> u32 {
        self.iter_members().map(|member| self.get_available_points(content, member)).sum()
    }

    /// Returns the node count that `member` would have after unlocking the next node of `branch`.
    pub fn validate_training(&self, content: &Content, member: PartyRole, branch: &str) -> Result<u32, CommandError> {
        let is_known = content.catacombs.roles[member].branches.iter().any(|candidate| candidate.id == branch);
        match self.get_branch(content, member) {
            _ if !is_known || self.iter_members().all(|candidate| candidate != member) => Err(CommandError::NotAllowed),
            Some((chosen, _)) if chosen.id != branch => Err(CommandError::Locked),
            Some((chosen, unlocked)) if unlocked.len() == chosen.nodes.len() => Err(CommandError::MaxRank),
            _ if self.get_available_points(content, member) == 0 => Err(CommandError::NoPoints),
            chosen => Ok(chosen.map_or(0, |(_, unlocked)| unlocked.len() as u32) + 1),
        }
    }

    pub(super) fn unlock_next_node(
        &mut self,
        content: &Content,
        member: PartyRole,
        branch: &str,
    ) -> Result<(), CommandError> {
        let node_count = self.validate_training(content, member, branch)?;
        self.training.insert(member, BranchProgress { branch: branch.to_owned(), node_count });
        Ok(())
    }

    /// Returns the boons offered after this floor. They replace points once every branch is complete.
    pub fn get_offered_boons<'a>(&self, content: &'a Content, seed: u64) -> Vec<&'a Boon> {
        let is_due = self.iter_members().all(|member| self.cleared_floor > self.get_max_branch_length(content, member));
        if !is_due || self.get_total_available_points(content) > 0 || self.boon_floor >= self.cleared_floor {
            return Vec::new();
        }
        let mut boons: Vec<_> = content.catacombs.boons.iter().collect();
        Rng::new(derive_floor_seed(seed, self.cleared_floor), RngStream::Cosmetic).shuffle(&mut boons);
        boons.retain(|boon| !self.boons.contains(&boon.id));
        boons.truncate(content.catacombs.party.boons_offered.into());
        boons
    }

    pub(super) fn take_boon(&mut self, content: &Content, seed: u64, id: &str) -> Result<(), CommandError> {
        self.get_offered_boons(content, seed).iter().find(|boon| boon.id == id).ok_or(CommandError::NotAllowed)?;
        self.boons.push(id.to_owned());
        self.boon_floor = self.cleared_floor;
        Ok(())
    }

    pub fn iter_taken_boons<'a>(&self, content: &'a Content) -> impl Iterator<Item = &'a Boon> {
        self.boons.iter().filter_map(|id| content.catacombs.find_boon(id))
    }

    /// Sums the perks of the branch nodes of `member` and of every boon.
    pub fn compute_perks(&self, content: &Content, member: PartyRole) -> Perks {
        let nodes =
            self.get_branch(content, member).into_iter().flat_map(|(_, unlocked)| unlocked).map(|node| &node.perks);
        let mut perks = Perks::default();
        nodes.chain(self.iter_taken_boons(content).map(|boon| &boon.perks)).for_each(|bonus| perks.merge(bonus));
        perks
    }

    /// Returns the reward multiplier, which grows with each empty party slot.
    pub fn get_reward_multiplier(&self, content: &Content) -> f32 {
        1.0 + content.catacombs.rewards.bonus_per_empty_slot
            * (PartyRole::ALL.len() - self.iter_members().count()) as f32
    }

    /// Returns the `(scrap, paste)` that a campaign hero receives for the floors cleared so far.
    pub fn compute_reward(&self, content: &Content) -> (u64, u64) {
        let (reward, floor_count) = (&content.catacombs.rewards, self.cleared_floor as f32);
        let multiplier = floor_count * (floor_count + 1.0) / 2.0 * self.get_reward_multiplier(content);
        ((reward.scrap * multiplier).round() as u64, (reward.paste * multiplier).round() as u64)
    }
}
