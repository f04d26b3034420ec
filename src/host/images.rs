//! Turns the bytes of a PNG, JPEG, GIF or WebP file into an [`Image`] that every provider takes.
//! Decoding is slow enough that it must stay off the loop's thread.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Rgb, RgbImage};

use crate::domain::Image;

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Above what a 100-megapixel camera takes.
const MAX_PIXELS: u64 = 128_000_000;
/// Anthropic's limit for a conversation with many images, which is the lowest.
const MAX_SIDE: u32 = 2000;
/// An image is sent again with every request, and some providers take only 20 MB in all.
const MAX_SENT_BYTES: usize = 1 << 20;
const JPEG_QUALITY: u8 = 85;

const FORMATS: [ImageFormat; 4] =
    [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];

/// Whether a file that starts with these bytes claims to be an image that [`load`] reads.
pub fn is_image(start: &[u8]) -> bool {
    format(start).is_some()
}

fn format(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(|format| FORMATS.contains(format))
}

/// Checks that the whole file decodes, and shrinks it if it is large. An animation gives its first
/// frame. The error completes "Cannot use NAME: ".
pub fn load(bytes: &[u8]) -> Result<Image, String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("the image is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    let format = format(bytes).ok_or("it is not a PNG, JPEG, GIF or WebP image")?;
    let damaged = |error| format!("the image is damaged ({error})");
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("the image has more than {} megapixels", MAX_PIXELS / 1_000_000));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;

    // Not every provider reads GIF or WebP, or turns a photograph upright.
    let is_plain = matches!(format, ImageFormat::Png | ImageFormat::Jpeg)
        && orientation == Orientation::NoTransforms;
    if is_plain && width.max(height) <= MAX_SIDE && bytes.len() <= MAX_SENT_BYTES {
        return Ok(wrap(&picture, format, bytes));
    }
    let mut picture = within(picture, MAX_SIDE);
    picture.apply_orientation(orientation);
    compress(picture, format).map_err(|error| format!("the image cannot be shrunk ({error})"))
}

fn within(picture: DynamicImage, side: u32) -> DynamicImage {
    let fits = picture.width().max(picture.height()) <= side;
    if fits { picture } else { picture.thumbnail(side, side) }
}

/// PNG keeps the text of a screenshot sharp, so it is tried first for all but photographs.
fn compress(mut picture: DynamicImage, source: ImageFormat) -> ImageResult<Image> {
    let mut bytes = Vec::new();
    if source != ImageFormat::Jpeg {
        picture.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
        if bytes.len() <= MAX_SENT_BYTES {
            return Ok(wrap(&picture, ImageFormat::Png, &bytes));
        }
    }
    picture = on_white(picture).into();
    loop {
        bytes.clear();
        picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
        if bytes.len() <= MAX_SENT_BYTES {
            return Ok(wrap(&picture, ImageFormat::Jpeg, &bytes));
        }
        let side = picture.width().max(picture.height());
        picture = within(picture, side * 3 / 4);
    }
}

/// JPEG has no transparency, and the colour under a clear pixel is usually the black of the text.
fn on_white(picture: DynamicImage) -> RgbImage {
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    })
}

fn wrap(picture: &DynamicImage, format: ImageFormat, bytes: &[u8]) -> Image {
    Image {
        media_type: format.to_mime_type().to_owned(),
        width: picture.width(),
        height: picture.height(),
        data: BASE64_STANDARD.encode(bytes).into(),
    }
}
