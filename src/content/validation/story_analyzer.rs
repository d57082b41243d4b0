//! Reachability analysis: enumerates every story state to check that each dialogue node can be reached.
//!
//! Choices and classes are unconstrained, so a condition on them may be true or false, unless nothing sets that choice.

use crate::content::defs::{Cutscene, Dialogue, Quest, QuestState, StoryCondition};
use crate::content::{Content, Id};
use std::collections::BTreeSet;

/// One quest at one step. Earlier quests in its chain are complete, and later ones are locked.
#[derive(Clone, Copy)]
struct StoryPoint {
    quest: Id<Quest>,
    state: QuestState,
    step: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tristate {
    Never,
    Maybe,
    Always,
}

impl Tristate {
    fn from_bool(value: bool) -> Self {
        if value { Self::Always } else { Self::Never }
    }

    fn negate(self) -> Self {
        if self == Self::Maybe { self } else { Self::from_bool(self == Self::Never) }
    }
}

/// An NPC or an object that has a dialogue.
struct Speaker<'a> {
    base: Id<Dialogue>,
    replacements: Vec<(Id<Quest>, Id<Dialogue>)>,
    presence_condition: &'a StoryCondition,
}

pub struct StoryAnalyzer<'a> {
    content: &'a Content,
    points: Vec<StoryPoint>,
    speakers: Vec<Speaker<'a>>,
    /// For each quest, the index of the first quest in its dependency chain.
    chains: Vec<usize>,
    /// Every choice flag that can be set.
    choice_keys: BTreeSet<String>,
}

impl<'a> StoryAnalyzer<'a> {
    pub fn new(content: &'a Content) -> Self {
        let (mut points, mut chains) = (Vec::<StoryPoint>::new(), Vec::new());
        for (id, quest) in content.quests.iter() {
            let chain_start = if quest.is_unlocked == Some(false) { chains.last().copied() } else { None };
            chains.push(chain_start.unwrap_or(id.index()));
            // The previous quest's `Done` point is the same as this quest's `Available` point.
            if chain_start.is_some() {
                points.pop();
            }
            let (step_count, make_point) =
                (quest.objectives.len(), |state, step| StoryPoint { quest: id, state, step });
            points.push(make_point(QuestState::Available, 0));
            points.extend((0..step_count).map(|step| make_point(QuestState::Active, step)));
            points.push(make_point(QuestState::Done, step_count));
        }
        let options = content.dialogues.values().flat_map(Dialogue::all_options);
        let mut choice_keys: BTreeSet<_> = options
            .flat_map(|option| {
                option
                    .sets_choice
                    .clone()
                    .into_iter()
                    .chain(option.ending.map(|id| Cutscene::format_choice_key(content.cutscenes.get_name(id))))
            })
            .collect();
        for (id, level_def) in content.levels.iter() {
            choice_keys
                .extend(level_def.objects.iter().map(|object| object.format_choice_key(content.levels.get_name(id))));
        }
        let levels = || content.levels.values();
        let npcs = levels().flat_map(|level_def| &level_def.npcs).map(|npc| (npc.dialogue_id, &npc.when));
        let objects =
            levels().flat_map(|level_def| &level_def.objects).map(|object| (object.dialogue_id, &object.when));
        let speakers = npcs.chain(objects).filter_map(|(base, presence_condition)| {
            base.map(|base| Speaker { base, replacements: content.find_post_quest_dialogues(base), presence_condition })
        });
        Self { content, speakers: speakers.collect(), points, chains, choice_keys }
    }

    /// A choice that `when` tests but that nothing sets.
    pub fn find_unknown_choice<'w>(&self, when: &'w StoryCondition) -> Option<&'w str> {
        let unknown = when.chose.iter().chain(&when.not_chose).find(|choice| !self.choice_keys.contains(*choice));
        unknown.map(String::as_str).or_else(|| self.find_unknown_choice(when.not.as_deref()?))
    }

    fn get_quest_progress(&self, point: StoryPoint, id: Id<Quest>) -> Option<(QuestState, usize)> {
        (self.chains[id.index()] == self.chains[point.quest.index()]).then(|| match id.cmp(&point.quest) {
            std::cmp::Ordering::Less => (QuestState::Done, self.content.quests[id].objectives.len()),
            std::cmp::Ordering::Equal => (point.state, point.step),
            std::cmp::Ordering::Greater => (QuestState::Locked, 0),
        })
    }

    fn evaluate_condition(&self, point: StoryPoint, when: &StoryCondition) -> Tristate {
        let evaluate_quest = |id| match self.get_quest_progress(point, id) {
            Some((state, step)) if !when.matches_progress(state, step) => Tristate::Never,
            Some((_, step)) if when.from_count == 0 || when.from_step != Some(step) => Tristate::Always,
            _ => Tristate::Maybe,
        };
        let evaluate_choice =
            |choice: &String| if self.choice_keys.contains(choice) { Tristate::Maybe } else { Tristate::Never };
        let terms = [
            when.quest.map(evaluate_quest),
            when.chose.as_ref().map(evaluate_choice),
            when.not_chose.as_ref().map(|choice| evaluate_choice(choice).negate()),
            when.class.map(|_| Tristate::Maybe),
            when.not.as_ref().map(|negated| self.evaluate_condition(point, negated).negate()),
        ];
        terms.into_iter().flatten().min().unwrap_or(Tristate::Always)
    }

    /// Whether `speaker` can be using `dialogue_id` at `point`.
    fn can_use_dialogue(&self, point: StoryPoint, speaker: &Speaker, dialogue_id: Id<Dialogue>) -> bool {
        for &(quest, replacement) in speaker.replacements.iter().rev() {
            let is_done = self.get_quest_progress(point, quest).map(|(state, _)| state == QuestState::Done);
            if (replacement == dialogue_id && is_done != Some(false)) || is_done == Some(true) {
                return replacement == dialogue_id;
            }
        }
        speaker.base == dialogue_id
    }

    /// The indices of the points at which `dialogue_id` can start. A dialogue with no speaker can start at all of them.
    fn find_start_points(&self, dialogue_id: Id<Dialogue>) -> impl Iterator<Item = usize> {
        let has_dialogue = |speaker: &&Speaker| {
            speaker.base == dialogue_id
                || speaker.replacements.iter().any(|(_, replacement)| *replacement == dialogue_id)
        };
        let speakers: Vec<_> = self.speakers.iter().filter(has_dialogue).collect();
        (0..self.points.len()).filter(move |&index| {
            let point = self.points[index];
            let is_available = |speaker: &&Speaker| {
                self.evaluate_condition(point, speaker.presence_condition) != Tristate::Never
                    && self.can_use_dialogue(point, speaker, dialogue_id)
            };
            speakers.is_empty() || speakers.iter().any(is_available)
        })
    }

    /// The nodes of `dialogue_id` that some playthrough can reach. `start_node` is the fallback, and always counts as
    /// reachable.
    pub fn find_reachable_nodes(&self, dialogue_id: Id<Dialogue>) -> BTreeSet<&'a str> {
        let dialogue = &self.content.dialogues[dialogue_id];
        let mut pending = Vec::new();
        // Without conditions, every start point is equivalent.
        let is_unconditional =
            dialogue.starts.is_empty() && dialogue.all_options().all(|option| option.when.is_unconditional());
        for index in self.find_start_points(dialogue_id).take(if is_unconditional { 1 } else { usize::MAX }) {
            pending.push((dialogue.start_node.as_str(), index));
            for start in &dialogue.starts {
                let result = self.evaluate_condition(self.points[index], &start.when);
                if result != Tristate::Never {
                    pending.push((start.node.as_str(), index));
                }
                if result == Tristate::Always && !start.once {
                    break;
                }
            }
        }
        let mut visited = BTreeSet::new();
        while let Some((name, index)) = pending.pop() {
            let Some(node) = dialogue.nodes.get(name) else { continue };
            if !visited.insert((name, index)) {
                continue;
            }
            for option in node
                .options
                .iter()
                .filter(|option| self.evaluate_condition(self.points[index], &option.when) != Tristate::Never)
            {
                let advances =
                    [option.triggers_quest.is_some(), option.completes_objective.is_some() || option.uses_object];
                let last =
                    (index + advances.into_iter().filter(|advances| *advances).count()).min(self.points.len() - 1);
                if let Some(next) = option.next_node_id() {
                    pending.extend((index..=last).map(|index| (next, index)));
                }
            }
        }
        visited.into_iter().map(|(name, _)| name).collect()
    }
}
