//! Stages a cutscene, the town at a stage of the story, or the hero's death.

use super::simulate_seconds;
use crate::content::{Content, Cutscene, CutsceneKind, TICKS_PER_SECOND, Ticks};
use crate::scenes::menus::cutscene::CutsceneScreen;
use crate::scenes::scene::Screen;
use crate::scenes::screen_id::ScreenId;
use crate::scenes::{Game, SceneStack};
use crate::sim::{GameState, PlayerId, StoryState};
use glam::Vec2;

/// The names of the cutscenes and of the town's moods.
pub fn list_shot_names(content: &Content) -> impl Iterator<Item = &str> {
    let moods = content.levels[content.rules.town].ambiences.iter().map(|mood| mood.id.as_str());
    content.cutscenes.names().iter().map(String::as_str).chain(moods).filter(|name| !name.is_empty())
}

/// Splits a name such as `crash.3` into a cutscene's name and the index of one of its pages.
pub fn parse_page_name<'a>(content: &Content, name: &'a str) -> Option<(&'a str, usize)> {
    let (name, number) = name.rsplit_once('.')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    (index < content.cutscenes[content.cutscenes.find_id(name)?].pages.len()).then_some((name, index))
}

/// With a `page_index`, the cutscene `name` is shown just after the transition to that page.
pub fn stage_town(mut game: Game, state: GameState, name: &str, page_index: Option<usize>) -> SceneStack {
    let content = &game.content;
    let cutscene = content.cutscenes.find_id(name);
    let mood = content.levels[content.rules.town].ambiences.iter().find(|mood| mood.id == name).map(|mood| &mood.when);
    let ending = cutscene
        .filter(|&id| content.cutscenes[id].kind == CutsceneKind::Ending)
        .map(|_| Cutscene::format_choice_key(name));
    let choice = ending.or(mood.and_then(|condition| condition.chose.clone()));
    let last_quest = match mood.and_then(|condition| condition.quest) {
        None if choice.is_some() => content.quests.ids().last(),
        quest => quest,
    };
    let mut story = last_quest.map(|quest| StoryState::at_step(content, quest, usize::MAX)).unwrap_or_default();
    story.choices.extend(choice);
    let page = cutscene.zip(page_index).map(|(id, index)| &content.cutscenes[id].pages[index]);
    story.choices.extend(page.and_then(|page| page.when.chose.clone()));
    let state = GameState::resume(content, state.seed, state.get_host_hero().clone(), story, state.play_stats);
    game.start_new_game(state);
    let mut app = SceneStack::with_screen(game, ScreenId::Gameplay);
    simulate_seconds(&mut app, 3.0);
    if let Some(screen) = cutscene.and_then(|id| CutsceneScreen::new(&app.game, id, page_index.unwrap_or(0))) {
        app.activate_top(Some(screen.into_scene()));
        simulate_seconds(&mut app, if page_index.is_some() { 1.0 } else { 6.0 });
    }
    app
}

/// Leaves an idle hero with one point of life beside the first quest's boss, until the notice has been stamped.
pub fn stage_death(mut game: Game, mut state: GameState) -> SceneStack {
    const MAX_FIGHT_SECONDS: u32 = 30;
    let content = &game.content;
    if let Some(&arena) = content.quests.values().next().and_then(|quest| quest.levels.last()) {
        state.travel_to(content, arena, 1);
    }
    state.players[PlayerId::HOST].hero.scrap = 1250;
    let enemy_position = state.world.iter_enemies().next().map(|enemy| enemy.position);
    let hero = &mut state.world.actors[PlayerId::HOST];
    hero.position = enemy_position.map_or(hero.position, |position| position + Vec2::new(-1.5, 1.0));
    (hero.life, state.world.hero_states[PlayerId::HOST].shield) = (1.0, 0.0);
    game.start_new_game(state);
    let mut app = SceneStack::with_screen(game, ScreenId::Gameplay);
    for _ in 0..MAX_FIGHT_SECONDS * TICKS_PER_SECOND {
        if app.game.state().players[PlayerId::HOST].death.is_none() {
            app.update(Ticks::SECONDS_PER_TICK);
        }
    }
    simulate_seconds(&mut app, 3.0);
    app
}
