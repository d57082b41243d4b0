//! Makes a quest's `giver` offer it when no dialogue starts it.

use crate::content::defs::{
    Dialogue, DialogueNode, DialogueOption, LevelDef, Objective, Quest, QuestState, StoryCondition,
};
use crate::content::import::format_suggestion;
use crate::content::{Content, Id};
use std::collections::BTreeSet;

/// Returns a warning for each quest whose giver cannot offer it. The teleporter then does.
pub fn add_quest_offers(content: &mut Content) -> Vec<(Id<Quest>, String)> {
    let mut warnings = Vec::new();
    for id in content.quests.ids() {
        let Some(giver) = content.quests[id].giver.clone() else { continue };
        if is_started_by_dialogue(content, id) {
            continue;
        }
        if let Some((level_id, npc_index)) = find_speaker(content, &giver) {
            add_offer(content, id, level_id, npc_index);
            continue;
        }
        let npcs = content.levels.values().flat_map(|level_def| &level_def.npcs);
        let hint = format_suggestion(&giver, npcs.map(|npc| npc.id.as_str()).filter(|id| *id != giver));
        warnings
            .push((id, format!("giver: there is no NPC \"{giver}\" to talk to{hint}, so the teleporter offers it")));
        content.quests[id].giver = None;
    }
    warnings
}

fn is_started_by_dialogue(content: &Content, id: Id<Quest>) -> bool {
    content.dialogues.values().flat_map(Dialogue::all_options).any(|option| {
        option.triggers_quest == Some(id)
            || option.completes_objective.as_ref().is_some_and(|action| {
                action.verb.eq_ignore_ascii_case(Objective::UNLOCK)
                    && content.quests[id].is_unlocked_by(content, &action.target)
            })
    })
}

/// The level and index of the NPC called `name`, searching the town first. One that opens a menu has no dialogue.
fn find_speaker(content: &Content, name: &str) -> Option<(Id<LevelDef>, usize)> {
    [content.rules.town].into_iter().chain(content.levels.ids()).find_map(|level_id| {
        let npcs = &content.levels[level_id].npcs;
        Some((level_id, npcs.iter().position(|npc| npc.has_name(name) && npc.opens_menu.is_none())?))
    })
}

fn add_offer(content: &mut Content, quest_id: Id<Quest>, level_id: Id<LevelDef>, npc_index: usize) {
    let base = content.levels[level_id].npcs[npc_index].dialogue_id.unwrap_or_else(|| {
        let greeting = DialogueNode { text: content.text.get("offer.greeting").to_owned(), ..DialogueNode::default() };
        let nodes = [("start".to_owned(), greeting)].into();
        let name = format!("{}:{npc_index}", content.levels.get_name(level_id));
        content.dialogues.push(name, Dialogue { start_node: "start".into(), starts: Vec::new(), nodes })
    });
    content.levels[level_id].npcs[npc_index].dialogue_id = Some(base);
    let replacements = content.find_post_quest_dialogues(base).into_iter().map(|(_, dialogue_id)| dialogue_id);
    let (quest, text) = (&content.quests[quest_id], &content.text);
    let node_name = format!("offer:{}", quest.id);
    for dialogue_id in replacements.chain([base]) {
        let dialogue = &mut content.dialogues[dialogue_id];
        let start_names = dialogue.starts.iter().map(|start| &start.node).chain([&dialogue.start_node]);
        for name in start_names.collect::<BTreeSet<_>>() {
            let Some(node) = dialogue.nodes.get_mut(name) else { continue };
            let when =
                StoryCondition { quest: Some(quest_id), state: Some(QuestState::Available), ..Default::default() };
            let (text, next_node) = (text.format("offer.ask", &[("quest", &quest.name)]), Some(node_name.clone()));
            node.options.push(DialogueOption { text, next_node, when, ..DialogueOption::default() });
        }
        let create_option = |key: &str, triggers_quest| DialogueOption {
            text: text.get(key).to_owned(),
            triggers_quest,
            ..DialogueOption::default()
        };
        let objectives = quest.objectives.iter().map(|objective| objective.description.as_str());
        let pitch = match quest.description.is_empty() {
            true => objectives.collect::<Vec<_>>().join(". "),
            false => quest.description.clone(),
        };
        let options = vec![create_option("offer.accept", Some(quest_id)), create_option("offer.decline", None)];
        dialogue.nodes.insert(node_name.clone(), DialogueNode { speaker: None, mood: None, text: pitch, options });
    }
}
