//! NPC dialogue: start node selection, replies and their effects on quests.

use crate::content::{
    Content, Cutscene, Dialogue, DialogueNode, DialogueOption, DialogueStart, Id, ImageId, Npc, Objective,
    ObjectiveAction, Quest, QuestState,
};
use crate::sim::{CommandError, Event, GameState, InteractableKind, PlayerId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DialogueState {
    /// The index of the speaker's interactable.
    pub speaker: usize,
    pub dialogue: Id<Dialogue>,
    pub node: String,
}

impl GameState {
    /// The dialogue tree that `npc` currently uses. `NAME_post_quest_5` replaces `NAME` once that quest is completed.
    pub fn get_npc_dialogue(&self, content: &Content, npc: &Npc) -> Option<Id<Dialogue>> {
        let base = npc.dialogue_id?;
        let is_done = |(quest, _): &(Id<Quest>, _)| self.story.get_quest_state(content, *quest) == QuestState::Done;
        Some(content.find_post_quest_dialogues(base).into_iter().rfind(is_done).map_or(base, |(_, later)| later))
    }

    fn find_dialogue_start<'a>(&self, content: &'a Content, dialogue: Id<Dialogue>) -> Option<&'a DialogueStart> {
        content.dialogues[dialogue].starts.iter().find(|start| {
            self.story.is_condition_met(content, self.get_host_hero(), &start.when)
                && !(start.once && self.story.choices.contains(&format_seen_key(content, dialogue, start)))
        })
    }

    pub fn get_start_node<'a>(&self, content: &'a Content, dialogue: Id<Dialogue>) -> &'a str {
        self.find_dialogue_start(content, dialogue).map_or(&content.dialogues[dialogue].start_node, |start| &start.node)
    }

    /// Whether `npc` has one-time dialogue that the player has not seen.
    pub fn has_unread_dialogue(&self, content: &Content, npc: &Npc) -> bool {
        self.get_npc_dialogue(content, npc)
            .and_then(|id| self.find_dialogue_start(content, id))
            .is_some_and(|start| start.once)
    }

    /// The name and portrait of the current speaker.
    pub fn get_speaker<'a>(&self, content: &'a Content) -> Option<(&'a str, Option<ImageId>)> {
        let (interactable, node) =
            (&self.world.interactables[self.dialogue.as_ref()?.speaker], self.get_dialogue_node(content)?);
        let voice = content.levels[content.rules.town].npcs.iter().find(|npc| Some(&npc.id) == node.speaker.as_ref());
        if let Some(npc) = voice.or(self.world.get_npc(content, interactable)) {
            return Some((&npc.name, npc.portrait.or(npc.sprite)));
        }
        let InteractableKind::Object { index, .. } = interactable.kind else { return None };
        let object = &content.levels[self.world.level_id].objects[index];
        Some((&object.name, object.portrait.or(object.prop.and_then(|prop| content.props[prop].sprite))))
    }

    /// The replies of `node` whose conditions are met.
    pub fn get_available_replies<'a>(&self, content: &Content, node: &'a DialogueNode) -> Vec<&'a DialogueOption> {
        node.options
            .iter()
            .filter(|reply| self.story.is_condition_met(content, self.get_host_hero(), &reply.when))
            .collect()
    }

    pub fn get_dialogue_node<'a>(&self, content: &'a Content) -> Option<&'a DialogueNode> {
        self.dialogue
            .as_ref()
            .and_then(|dialogue_state| content.dialogues[dialogue_state.dialogue].nodes.get(&dialogue_state.node))
    }

    pub(in crate::sim) fn interact_with_npc(&mut self, content: &Content, player_id: PlayerId, speaker: usize) {
        let npc = self.world.get_npc(content, &self.world.interactables[speaker]);
        if let Some(menu) = npc.and_then(|npc| npc.opens_menu) {
            return self.open_menu(content, player_id, menu);
        }
        if let Some(dialogue) = npc.and_then(|npc| self.get_npc_dialogue(content, npc)) {
            self.start_dialogue(content, speaker, dialogue);
        }
    }

    pub(in crate::sim) fn start_dialogue(&mut self, content: &Content, speaker: usize, dialogue: Id<Dialogue>) {
        self.dialogue =
            Some(DialogueState { speaker, dialogue, node: self.get_start_node(content, dialogue).to_owned() });
        let one_time_start = self.find_dialogue_start(content, dialogue).filter(|start| start.once);
        self.story.choices.extend(one_time_start.map(|start| format_seen_key(content, dialogue, start)));
        match self.get_dialogue_node(content) {
            Some(_) => self.events.push(Event::DialogueStarted),
            None => self.dialogue = None,
        }
    }

    pub(in crate::sim) fn select_reply(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        index: usize,
    ) -> Result<(), CommandError> {
        let node = self.get_dialogue_node(content).ok_or(CommandError::NotAllowed)?;
        let reply = *self.get_available_replies(content, node).get(index).ok_or(CommandError::NotAllowed)?;
        self.story.choices.extend(reply.sets_choice.clone());
        if let Some(quest) = reply.triggers_quest {
            self.story.start_quest(content, quest, &mut self.events);
        }
        if let Some(action) = &reply.completes_objective {
            if let Some(quest) = find_unlocked_quest(content, action) {
                self.story.start_quest(content, quest, &mut self.events);
            }
            self.story.advance_objectives(content, |objective| objective.matches_action(action), &mut self.events);
        }
        let speaker =
            self.dialogue.as_ref().map(|dialogue_state| self.world.interactables[dialogue_state.speaker].kind);
        if reply.uses_object
            && let Some(InteractableKind::Object { index, .. }) = speaker
        {
            self.activate_object(content, index);
        }
        if let Some(ending) = reply.ending
            && self.story.get_ending(content).is_none()
        {
            self.story.choices.insert(Cutscene::format_choice_key(content.cutscenes.get_name(ending)));
            self.return_to_town(content, player_id);
            self.events.push(Event::EndingChosen(ending));
        }
        self.dialogue = self
            .dialogue
            .take()
            .zip(reply.next_node_id())
            .map(|(dialogue_state, next)| DialogueState { node: next.to_owned(), ..dialogue_state });
        if self.get_dialogue_node(content).is_none() || reply.opens_menu.is_some() {
            self.dialogue = None;
        }
        if let Some(menu) = reply.opens_menu {
            self.open_menu(content, player_id, menu);
        }
        Ok(())
    }

    /// Breadth-first search from `node` for a reply that starts or advances a quest. Returns the index of the first
    /// reply on the shortest path. If `ending` is `Some`, replies with another ending do not match.
    pub fn find_quest_reply(
        &self,
        content: &Content,
        dialogue: &Dialogue,
        node: &str,
        ending: Option<Id<Cutscene>>,
    ) -> Option<usize> {
        let is_available = |quest| self.story.get_quest_state(content, quest) == QuestState::Available;
        let is_quest_action = |action: &ObjectiveAction| {
            find_unlocked_quest(content, action).is_some_and(is_available)
                || self.story.has_open_objective(content, |objective| objective.matches_action(action))
        };
        let advances_quest = |reply: &DialogueOption| {
            (reply.uses_object
                || reply.triggers_quest.is_some_and(is_available)
                || reply.completes_objective.as_ref().is_some_and(is_quest_action))
                && reply.ending.zip(ending).is_none_or(|(actual, expected)| actual == expected)
        };
        let mut visited = std::collections::BTreeSet::from([node]);
        let mut queue = std::collections::VecDeque::from([(node, None)]);
        while let Some((name, first_reply)) = queue.pop_front() {
            let replies = dialogue.nodes.get(name).map_or(Vec::new(), |node| self.get_available_replies(content, node));
            for (index, reply) in replies.into_iter().enumerate() {
                let first_reply = first_reply.or(Some(index));
                if advances_quest(reply) {
                    return first_reply;
                }
                queue.extend(reply.next_node_id().filter(|next| visited.insert(next)).map(|next| (next, first_reply)));
            }
        }
        None
    }

    /// Whether dialogue with `npc` can currently start or advance a quest.
    pub fn has_quest_dialogue(&self, content: &Content, npc: &Npc) -> bool {
        self.get_npc_dialogue(content, npc).is_some_and(|id| {
            self.find_quest_reply(content, &content.dialogues[id], self.get_start_node(content, id), None).is_some()
        })
    }
}

/// The key in `choices` that marks one-time dialogue as seen.
fn format_seen_key(content: &Content, dialogue: Id<Dialogue>, start: &DialogueStart) -> String {
    format!("heard.{}.{}", content.dialogues.get_name(dialogue), start.node)
}

/// The quest that an `unlock` action unlocks.
fn find_unlocked_quest(content: &Content, action: &ObjectiveAction) -> Option<Id<Quest>> {
    if !action.verb.eq_ignore_ascii_case(Objective::UNLOCK) {
        return None;
    }
    content.quests.iter().find(|(_, quest)| quest.is_unlocked_by(content, &action.target)).map(|(id, _)| id)
}
