//! Draws the rendered world and the UI onto an SDL canvas, in a window or offscreen.

use crate::scenes::{Frame, SceneStack};
use crate::ui::{Bitmap, Color, DrawTarget, Framebuffer, UiRasterizer};
use anyhow::{Error, Result};
use glam::{IVec2, UVec2};
use sdl2::pixels::{self, PixelFormatEnum};
use sdl2::rect::Rect;
use sdl2::render::{BlendMode, Canvas, RenderTarget, ScaleMode, Texture, TextureCreator};
use sdl2::surface::{Surface, SurfaceContext, SurfaceRef};
use sdl2::video::Window;
use std::{collections::HashMap, rc::Rc, rc::Weak};

const OPAQUE: PixelFormatEnum = PixelFormatEnum::RGB888;
const TRANSLUCENT: PixelFormatEnum = PixelFormatEnum::ARGB8888;

fn to_sdl_rect([x, y, w, h]: [i32; 4]) -> Rect {
    Rect::new(x, y, w.max(1) as u32, h.max(1) as u32)
}

/// A canvas whose pixels may be in memory.
pub trait SurfaceAccess {
    /// `None` if the canvas is drawn by a GPU, or if its pixels are not `OPAQUE`.
    fn get_surface(&mut self) -> Option<&mut SurfaceRef>;
}

impl SurfaceAccess for Canvas<Surface<'_>> {
    fn get_surface(&mut self) -> Option<&mut SurfaceRef> {
        Some(self.surface_mut())
    }
}

impl SurfaceAccess for Canvas<Window> {
    fn get_surface(&mut self) -> Option<&mut SurfaceRef> {
        if self.info().name != "software" {
            return None;
        }
        // SAFETY: the surface is the one that the software renderer presents. It stays valid until SDL next handles
        // a resize, and nothing pumps events while it is borrowed.
        let surface = unsafe {
            let raw = sdl2::sys::SDL_GetWindowSurface(self.window().raw());
            if raw.is_null() {
                return None;
            }
            SurfaceRef::from_ll_mut(raw)
        };
        (surface.pixel_format_enum() == OPAQUE).then_some(surface)
    }
}

fn to_framebuffer(surface: &mut SurfaceRef) -> Option<Framebuffer<'_>> {
    let (size, pitch) = (UVec2::from(surface.size()).as_ivec2(), surface.pitch() as usize / 4);
    Some(Framebuffer { pixels: bytemuck::try_cast_slice_mut(surface.without_lock_mut()?).ok()?, pitch, size })
}

pub struct SdlRenderer<T: RenderTarget + 'static> {
    // Textures come first, so that they are dropped before their canvas.
    world_texture: Option<(Texture<'static>, IVec2)>,
    /// Keyed by the bitmap's address. The weak reference prevents that address from being reused.
    textures: HashMap<*const Bitmap, (Weak<Bitmap>, Texture<'static>), fnv::FnvBuildHasher>,
    rasterizer: Option<UiRasterizer>,
    /// Revision of the content whose images `rasterizer` has cached.
    content_revision: Option<u64>,
    creator: &'static TextureCreator<T::Context>,
    pub canvas: Canvas<T>,
}

impl<T: RenderTarget> SdlRenderer<T> {
    /// `creator` is leaked, because the `sdl2` crate's lifetimes otherwise prevent storing textures with their canvas.
    pub fn new(canvas: Canvas<T>, creator: TextureCreator<T::Context>) -> Result<Self> {
        Ok(Self {
            world_texture: None,
            textures: HashMap::default(),
            rasterizer: None,
            content_revision: None,
            creator: Box::leak(Box::new(creator)),
            canvas,
        })
    }

    /// Call it after a render device reset, which invalidates every texture.
    pub fn clear_textures(&mut self) {
        self.world_texture = None;
        self.textures.clear();
    }

    pub fn draw(&mut self, app: &SceneStack, frame: &Frame) -> Result<()>
    where
        Canvas<T>: SurfaceAccess,
    {
        let content_revision = Some(app.game.content.load_info.generation);
        if std::mem::replace(&mut self.content_revision, content_revision) != content_revision {
            self.rasterizer = Some(UiRasterizer::default());
        }
        let Some(mut rasterizer) = self.rasterizer.take() else { return Ok(()) };
        let (world, camera, images) = (&app.game.renderer.canvas, &app.game.renderer.camera, &app.game.content.images);
        let (offset, size) = (camera.get_canvas_offset(), (world.size.as_vec2() * camera.get_scale()).as_ivec2());
        let destination = [offset.x, offset.y, size.x, size.y];
        let mut result = Ok(());
        if let Some(mut framebuffer) = self.canvas.get_surface().and_then(to_framebuffer) {
            framebuffer.copy_scaled(&world.pixels, world.size, destination);
            rasterizer.draw(images, &frame.items, frame.unit, &mut framebuffer);
        } else {
            result = self.draw_world_texture(&world.pixels, world.size, destination);
            self.textures.retain(|_, (bitmap, _)| bitmap.strong_count() > 0);
            rasterizer.draw(images, &frame.items, frame.unit, self);
        }
        self.rasterizer = Some(rasterizer);
        result
    }

    fn draw_world_texture(&mut self, pixels: &[u32], size: IVec2, destination: [i32; 4]) -> Result<()> {
        let (mut texture, _) = match self.world_texture.take().filter(|(_, old)| *old == size) {
            Some(world) => world,
            None => (self.creator.create_texture_streaming(OPAQUE, size.x as u32, size.y as u32)?, size),
        };
        texture.set_scale_mode(ScaleMode::Nearest);
        texture.update(None, bytemuck::cast_slice(pixels), size.x as usize * 4)?;
        self.canvas.copy(&texture, None, to_sdl_rect(destination)).map_err(Error::msg)?;
        self.world_texture = Some((texture, size));
        Ok(())
    }

    /// Reads back what has been drawn since the last present.
    pub fn read_pixels(&self) -> Result<Bitmap> {
        let (width, height) = self.canvas.output_size().map_err(Error::msg)?;
        let bytes = self.canvas.read_pixels(None, OPAQUE).map_err(Error::msg)?;
        let pixels = bytes.as_chunks().0.iter().map(|&pixel| u32::from_ne_bytes(pixel) | 0xff00_0000).collect();
        Ok(Bitmap { width: width as usize, height: height as usize, pixels })
    }

    fn upload_texture(&self, bitmap: &Bitmap) -> Result<Texture<'static>> {
        let is_opaque = bitmap.pixels.iter().all(|pixel| pixel >> 24 == 255);
        let mut texture =
            self.creator.create_texture_streaming(TRANSLUCENT, bitmap.width as u32, bitmap.height as u32)?;
        texture.update(None, bytemuck::cast_slice(&bitmap.pixels), bitmap.width * 4)?;
        texture.set_blend_mode(if is_opaque { BlendMode::NONE } else { BlendMode::BLEND });
        Ok(texture)
    }
}

/// A failure to draw one item is not fatal, so errors here are only logged.
impl<T: RenderTarget> DrawTarget for SdlRenderer<T> {
    fn fill_rect(&mut self, destination: [i32; 4], color: Color) {
        let [alpha, r, g, b] = color.0.to_be_bytes();
        self.canvas.set_blend_mode(if alpha == 255 { BlendMode::NONE } else { BlendMode::BLEND });
        self.canvas.set_draw_color(pixels::Color::RGBA(r, g, b, alpha));
        self.canvas.fill_rect(to_sdl_rect(destination)).unwrap_or_else(|error| log::debug!("{error}"));
    }

    fn blit(&mut self, bitmap: &Rc<Bitmap>, source: Option<[i32; 4]>, destination: [i32; 4], alpha: u8) {
        let address = Rc::as_ptr(bitmap);
        if !self.textures.contains_key(&address) {
            match self.upload_texture(bitmap) {
                Ok(texture) => drop(self.textures.insert(address, (Rc::downgrade(bitmap), texture))),
                Err(error) => log::debug!("{error}"),
            }
        }
        if let Some((_, texture)) = self.textures.get_mut(&address) {
            texture.set_alpha_mod(alpha);
            self.canvas
                .copy(texture, source.map(to_sdl_rect), to_sdl_rect(destination))
                .unwrap_or_else(|error| log::debug!("{error}"));
        }
    }
}

/// Draws onto a surface as a window without a GPU does, and needs no display.
pub struct OffscreenRenderer(SdlRenderer<Surface<'static>>);

impl OffscreenRenderer {
    pub fn new(size: IVec2) -> Result<Self> {
        let canvas =
            Surface::new(size.x as u32, size.y as u32, OPAQUE).and_then(Surface::into_canvas).map_err(Error::msg)?;
        let creator: TextureCreator<SurfaceContext> = canvas.texture_creator();
        SdlRenderer::new(canvas, creator).map(Self)
    }

    pub fn draw(&mut self, app: &mut SceneStack) -> Result<()> {
        app.render_world();
        self.0.draw(app, &app.build_frame())?;
        self.0.canvas.present();
        Ok(())
    }

    pub fn capture_frame(&mut self, app: &mut SceneStack) -> Result<Bitmap> {
        self.draw(app)?;
        self.0.read_pixels()
    }
}
