//! Notifications: toasts in the corner, banners for major events, and the error of a rejected command.

use super::hud::Occlusion;
use crate::content::{Content, CreatureDef, LevelDef, LevelKind};
use crate::sim::{CommandError, Event, Faction, GameState, InventorySlot, Loot, PlayerId, ScriptEvent};
use crate::ui::{Color, Font, Rect, UiBuilder, format_grouped};
use glam::vec2;
use std::collections::VecDeque;

const MAX_TOASTS: usize = 6;
const DEFAULT_TOAST_SECONDS: f32 = 4.0;
const TOASTS_RIGHT: f32 = 412.0;
const PARTY_RIGHT: f32 = 260.0;
pub const BANNER_SECONDS: f32 = 2.8;

struct Toast {
    text: String,
    color: Color,
    seconds_left: f32,
    /// An error toast stays visible when a menu opens.
    is_error: bool,
    /// Hidden, with its timer paused, until the open menu closes.
    is_paused: bool,
}

impl Toast {
    fn new(text: &str, color: Color, seconds_left: f32) -> Self {
        Self { text: text.to_owned(), color, seconds_left, is_error: false, is_paused: false }
    }
}

struct Banner {
    title: String,
    subtitle: String,
    color: Color,
}

#[derive(Default)]
pub struct Notifications {
    toasts: VecDeque<Toast>,
    banners: VecDeque<Banner>,
    banner_age: f32,
    command_error: Option<Toast>,
}

pub fn get_command_error_key(command_error: CommandError) -> &'static str {
    match command_error {
        CommandError::NoMana => "refused.no_mana",
        CommandError::NoTarget => "refused.no_target",
        CommandError::NoPotion => "refused.no_potion",
        CommandError::AlreadyFull => "refused.already_full",
        CommandError::NotReady => "refused.not_ready",
        CommandError::NoPoints => "refused.no_points",
        CommandError::NoPaste => "refused.no_paste",
        CommandError::Locked => "refused.locked",
        CommandError::MaxRank => "refused.mastered",
        CommandError::NothingToReset => "refused.nothing_to_reset",
        CommandError::NoResetItem => "refused.no_lethe_water",
        CommandError::InCombat => "refused.in_combat",
        CommandError::PortalClosed => "refused.portal_shut",
        CommandError::StairsSealed => "refused.stairs_sealed",
        CommandError::PotionLimitReached => "refused.rationed",
        CommandError::NoScrap => "refused.no_scrap",
        CommandError::BagFull => "refused.bag_full",
        CommandError::StashFull => "refused.stash_full",
        CommandError::WrongSlot => "refused.wrong_slot",
        CommandError::ModNotLoaded => "refused.inert",
        CommandError::NotAllowed => "refused.not_now",
    }
}

impl Notifications {
    pub fn show_toast(&mut self, text: &str, color: Color) {
        self.show_toast_for(text, color, DEFAULT_TOAST_SECONDS);
    }

    pub fn show_toast_for(&mut self, text: &str, color: Color, seconds: f32) {
        self.push_toast(Toast::new(text, color, seconds));
    }

    pub fn show_error(&mut self, text: &str, color: Color, seconds: f32) {
        self.push_toast(Toast { is_error: true, ..Toast::new(text, color, seconds) });
    }

    fn push_toast(&mut self, toast: Toast) {
        self.toasts.retain(|existing| existing.text != toast.text);
        self.toasts.push_back(toast);
        self.toasts.drain(..self.toasts.len().saturating_sub(MAX_TOASTS));
    }

    /// Hides and pauses the current toasts, except errors, while a menu is open.
    pub fn pause_toasts(&mut self) {
        self.toasts.iter_mut().for_each(|toast| toast.is_paused = !toast.is_error);
    }

    pub fn resume_toasts(&mut self) {
        self.toasts.iter_mut().for_each(|toast| toast.is_paused = false);
    }

    pub fn clear_banners(&mut self) {
        (self.banners, self.banner_age, self.command_error) = Default::default();
        self.toasts.retain(|toast| !toast.is_paused);
    }

    fn show_banner(&mut self, title: &str, subtitle: &str, color: Color) {
        self.banners.truncate(3);
        self.banners.push_back(Banner { title: title.to_owned(), subtitle: subtitle.to_owned(), color });
    }

    pub fn handle_events(&mut self, content: &Content, state: &GameState, player_id: PlayerId, events: &[Event]) {
        let text = &content.text;
        for &event in events {
            match event {
                Event::LevelEntered => {
                    let level_def = &content.levels[state.world.level_id];
                    self.clear_banners();
                    let mood = state.world.get_ambience(content).and_then(|mood| mood.description.as_ref());
                    let (title, line) = match state.run.as_ref().map(|run| run.progress.floor) {
                        // A theme's description is shown only on its first floor.
                        Some(floor)
                            if floor > 1 && content.catacombs.get_theme(floor - 1).level_id == state.world.level_id =>
                        {
                            let depth = content.catacombs.floor_count();
                            (&text.format("run.floor_of", &[("floor", &floor), ("depth", &depth)]), &level_def.name)
                        }
                        _ => (&level_def.name, mood.unwrap_or(&level_def.description)),
                    };
                    // In an arena the banner would hide the boss's first attack.
                    if level_def.kind != LevelKind::Arena {
                        self.show_banner(title, line, Color::TEXT);
                    }
                }
                Event::LevelledUp { level } => {
                    self.show_toast(&text.format("feed.level", &[("level", &level)]), Color::AMBER)
                }
                Event::QuestStarted(id) => {
                    self.show_banner(&content.quests[id].name, text.get("feed.quest_started"), Color::GOLD)
                }
                Event::QuestCompleted(id) => {
                    let quest = &content.quests[id];
                    self.show_banner(&quest.name, text.get("feed.quest_done"), Color::AMBER);
                    self.show_toast_for(
                        &text.format("feed.paid", &[("rewards", &format_rewards(content, quest))]),
                        Color::AMBER,
                        8.0,
                    );
                }
                Event::ObjectiveAdvanced { quest, objective, done: true } => {
                    self.show_toast(
                        &format!("✓ {}", content.quests[quest].objectives[objective].description),
                        Color::GREEN,
                    );
                }
                Event::BossPortalOpened => self.show_toast_for(text.get("feed.portal_opened"), Color::RED, 6.0),
                Event::WaveStarted { number, size } => {
                    let line = text.format("wave.began", &[("size", &format_grouped(size.into()))]);
                    self.clear_banners();
                    self.show_banner(&text.format("wave.title", &[("wave", &number)]), &line, Color::RED);
                }
                Event::TierCleared(wave) if state.world.wave.is_some() => {
                    self.show_toast(&text.format("wave.record", &[("wave", &wave)]), Color::AMBER)
                }
                Event::TierCleared(tier) => {
                    let (title, line) =
                        (text.format("feed.tier_cleared", &[("tier", &tier)]), text.get("feed.next_tier"));
                    self.show_banner(&title, line, Color::AMBER);
                }
                Event::Script { level_id, event: script_event, .. } => {
                    self.handle_script_event(&content.levels[level_id], script_event)
                }
                Event::Died { creature, faction: Faction::Enemy, .. } if content.creatures[creature].is_boss() => {
                    self.clear_banners();
                    self.show_banner(&content.creatures[creature].name, text.get("feed.boss_beaten"), Color::AMBER);
                }
                Event::BossActivated(boss) => self.show_boss_line(&content.creatures[boss], 0),
                Event::PhaseStarted { boss, phase, .. } => {
                    self.clear_banners();
                    self.show_boss_line(&content.creatures[boss], phase);
                }
                Event::GearPickedUp(slot) => {
                    let key = match slot {
                        InventorySlot::Worn(_) => "feed.gear_worn",
                        InventorySlot::Bag(_) => "feed.gear_taken",
                        InventorySlot::Stash(_) => "feed.gear_stashed",
                    };
                    if let Some(gear) = state.players[player_id].hero.inventory.get(slot) {
                        let color = content.loot.rarities[gear.rarity].color.into();
                        let seconds = if slot.is_in_stash() { 10.0 } else { 4.0 };
                        // The ground label showed the base item, which a rare item's name omits.
                        let name = match gear.get_item(content) {
                            Some(base) if gear.title.is_some() => {
                                format!("{}, {}", gear.format_name(content), base.name)
                            }
                            _ => gear.format_name(content),
                        };
                        self.show_toast_for(&text.format(key, &[("name", &name)]), color, seconds);
                    }
                }
                Event::GearRecovered(count) => {
                    self.show_toast_for(&text.format("feed.handed_in", &[("count", &count)]), Color::AMBER, 8.0)
                }
                Event::LostPropertySold { count, scrap } => {
                    let message = text.format("feed.sold_lost", &[("count", &count), ("scrap", &scrap)]);
                    self.show_toast_for(&message, Color::AMBER, 8.0)
                }
                Event::PickedUp(_, Loot::Item(item)) if content.items[item].slot.is_none() => {
                    self.show_toast(&format!("+ {}", content.items[item].name), Color::TEXT)
                }
                Event::CommandRejected(command_error) => {
                    self.command_error =
                        Some(Toast::new(text.get(get_command_error_key(command_error)), Color::RED, 0.9));
                }
                _ => {}
            }
        }
    }

    /// Shows the line that `boss` speaks at the start of `phase`, if it has one.
    fn show_boss_line(&mut self, boss: &CreatureDef, phase: u8) {
        if let Some(phase) = boss.phases.get(usize::from(phase)).filter(|phase| !phase.line.is_empty()) {
            self.show_banner("", &format!("{}: “{}”", boss.name, phase.line), Color::RED);
        }
    }

    fn handle_script_event(&mut self, level_def: &LevelDef, script_event: ScriptEvent) {
        let (line, color) = match script_event {
            ScriptEvent::TriggerStarted(trigger) if !level_def.triggers[trigger].title.is_empty() => {
                self.clear_banners();
                return self.show_banner(
                    &level_def.triggers[trigger].title,
                    &level_def.triggers[trigger].line,
                    Color::RED,
                );
            }
            ScriptEvent::TriggerStarted(trigger) => (Some(&level_def.triggers[trigger].line), Color::EXPERIENCE),
            ScriptEvent::WagonEscaped(trigger) => {
                (level_def.triggers[trigger].convoy.as_ref().map(|convoy| &convoy.failed_line), Color::RED)
            }
            ScriptEvent::ObjectLocked(object) => (Some(&level_def.objects[object].locked_line), Color::AMBER),
            ScriptEvent::ObjectCompleted(object) => (Some(&level_def.objects[object].line), Color::EXPERIENCE),
            ScriptEvent::ObjectFailed(object) => {
                let object = &level_def.objects[object];
                let escort = object.escort.as_ref().map(|escort| &escort.failed_line);
                (object.hold.as_ref().map(|hold| &hold.failed_line).or(escort), Color::RED)
            }
            ScriptEvent::ObjectStarted(_) | ScriptEvent::TideHit { .. } => return,
        };
        // The duration grows with the text's length, so that it can be read during combat.
        if let Some(line) = line.filter(|line| !line.is_empty()) {
            self.show_toast_for(line, color, 5.0 + line.len() as f32 / 20.0);
        }
    }

    pub fn update(&mut self, seconds: f32) {
        self.toasts
            .iter_mut()
            .filter(|toast| !toast.is_paused)
            .chain(&mut self.command_error)
            .for_each(|toast| toast.seconds_left -= seconds);
        self.toasts.retain(|toast| toast.seconds_left > 0.0);
        self.command_error.take_if(|toast| toast.seconds_left <= 0.0);
    }

    /// Not called while a menu is open, so that no banner expires unseen.
    pub fn update_banners(&mut self, seconds: f32) {
        self.banner_age = if self.banners.is_empty() { 0.0 } else { self.banner_age + seconds };
        if self.banner_age > BANNER_SECONDS {
            self.banners.pop_front();
            self.banner_age = 0.0;
        }
    }

    pub fn has_toasts(&self) -> bool {
        !self.toasts.is_empty()
    }

    /// Over a menu they go to the top right corner, clear of its title.
    pub fn draw_toasts(&self, ui: &mut UiBuilder<()>, is_over_menu: bool, occlusion: &Occlusion) {
        let mut area = Rect::new(12.0, if is_over_menu { 8.0 } else { 58.0 }, TOASTS_RIGHT - 12.0, ui.screen.h);
        for toast in self.toasts.iter().filter(|toast| !toast.is_paused) {
            let (alpha, font) = (toast.seconds_left * 2.5, Font::SMALL);
            let mut lines = ui.shaper.wrap_text(&toast.text, font, area.w - 22.0);
            lines.truncate(6);
            let width = lines.iter().map(|line| ui.shaper.measure_width(line, font)).fold(0.0, f32::max) + 22.0;
            let mut rect = Rect { w: width, ..area.cut_top(lines.len() as f32 * font.line_height() + 12.0) };
            if is_over_menu {
                rect.x = ui.screen.right() - width - 12.0;
            }
            occlusion.draw_fading(ui, |ui| {
                ui.draw_note(rect, toast.color, alpha);
                for (line, row) in lines.iter().zip(rect.inset_xy(11.0, 6.0).iter_rows(font.line_height(), 0.0)) {
                    ui.draw_label(row, line, font.with_color(toast.color.lerp(Color::TEXT, 0.4).with_opacity(alpha)));
                }
            });
            area.cut_top(2.0);
        }
    }

    pub fn draw_command_error<B: Copy + PartialEq>(&self, ui: &mut UiBuilder<B>) {
        let Some(Toast { text, color, seconds_left, .. }) = &self.command_error else { return };
        let font =
            Font::SMALL.bold().outlined().with_color(color.lerp(Color::WHITE, 0.3).with_opacity(seconds_left * 3.0));
        ui.draw_caption(ui.screen.center() + vec2(0.0, 58.0), text, font);
    }

    /// The center of the screen is unoccupied from `top` to `bottom`.
    pub fn draw_banner<B: Copy + PartialEq>(&self, ui: &mut UiBuilder<B>, top: f32, bottom: f32) {
        let center = ui.screen.center();
        let Some(Banner { title, subtitle, color }) = self.banners.front() else { return };
        let alpha = (self.banner_age * 5.0).min((BANNER_SECONDS - self.banner_age) * 2.0);
        // Speech goes at the bottom, where it hides no boss, and avoids the party frames. A titled banner avoids the
        // toasts.
        let margin = match title.is_empty() {
            true => PARTY_RIGHT,
            false if self.toasts.is_empty() => 0.0,
            false => TOASTS_RIGHT,
        };
        let max_width = (ui.screen.w - 2.0 * margin).clamp(440.0, 760.0);
        let text_height = ui.shaper.measure_height(subtitle, Font::BODY, max_width);
        let y = if title.is_empty() { bottom - text_height - 8.0 } else { (top + 12.0).max(95.0) };
        let mut area = Rect::new(center.x - max_width / 2.0, y, max_width, 170.0);
        let width =
            ui.shaper.measure_width(title, Font::TITLE).max(ui.shaper.measure_width(subtitle, Font::BODY)).min(area.w);
        let background =
            Rect { h: text_height + if title.is_empty() { 0.0 } else { 48.0 }, ..area.centered(width, area.h) };
        // Overlapping rectangles of increasing width fade out the ends.
        for padding in [10.0, 22.0, 34.0, 46.0] {
            ui.fill_rect(background.inset_xy(-padding, -6.0), Color::BLACK.with_opacity(alpha.min(1.0) * 0.25));
        }
        if !title.is_empty() {
            ui.draw_label(
                area.cut_top(40.0),
                title,
                Font::TITLE.centered().outlined().with_color(color.with_opacity(alpha)),
            );
            ui.draw_divider(area.cut_top(8.0).centered(320.0 * alpha.min(1.0), 1.0), Color::BRASS.with_opacity(alpha));
        }
        ui.draw_paragraph(
            &mut area,
            subtitle,
            Font::BODY.centered().outlined().with_color(color.lerp(Color::TEXT, 0.5).with_opacity(alpha)),
        );
    }
}

pub fn format_rewards(content: &Content, quest: &crate::content::Quest) -> String {
    let amounts = [("reward.scrap", quest.rewards.scrap), ("reward.experience", quest.rewards.exp)];
    let amounts = amounts.into_iter().filter(|(_, amount)| *amount > 0);
    let parts = amounts.map(|(key, amount)| content.text.format(key, &[("amount", &format_grouped(amount.into()))]));
    parts.chain(quest.rewards.item.map(|item| content.items[item].name.clone())).collect::<Vec<_>>().join(", ")
}
