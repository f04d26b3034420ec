//! Whisper's encoder and decoder, for one clip at a time. Activations are positions by width.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::attention::{AttnMask, flash_attn};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Conv1d, Conv1dConfig, LayerNorm, VarBuilder, conv1d, layer_norm};
use serde::Deserialize;

use super::dense::Dense;

const EPSILON: f64 = 1e-5;

#[derive(Clone, Copy, Deserialize)]
pub struct Config {
    pub num_mel_bins: usize,
    pub max_source_positions: usize,
    pub max_target_positions: usize,
    pub vocab_size: usize,
    d_model: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: usize,
    encoder_ffn_dim: usize,
}

pub struct Network {
    convolutions: [Conv1d; 2],
    encoder: Stack,
    decoder: Stack,
    /// Also turns the decoder's output into scores.
    embedding: Dense,
}

/// What each layer of the decoder attends to in a clip.
pub struct Heard(Vec<Memory>);

/// The keys and values of the tokens so far, so that each is computed once.
#[derive(Default)]
pub struct Cache(Vec<Memory>);

/// Each is positions by heads by the width of a head.
struct Memory {
    keys: Tensor,
    values: Tensor,
}

struct Stack {
    positions: Tensor,
    layers: Vec<Layer>,
    norm: LayerNorm,
}

struct Layer {
    own: Attention,
    /// In the decoder.
    cross: Option<Attention>,
    norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
}

struct Attention {
    heads: usize,
    norm: LayerNorm,
    query: Dense,
    key: Dense,
    value: Dense,
    out: Dense,
}

impl Network {
    pub fn load(config: &Config, tensors: &VarBuilder) -> Result<Self> {
        let (encoder, decoder) = (tensors.pp("model.encoder"), tensors.pp("model.decoder"));
        let width = config.d_model;
        let convolution = |name, inputs, stride| {
            let shape = Conv1dConfig { padding: 1, stride, ..Conv1dConfig::default() };
            conv1d(inputs, width, 3, shape, encoder.pp(name))
        };
        Ok(Self {
            embedding: Dense::load(&decoder.pp("embed_tokens"), (config.vocab_size, width))?,
            convolutions: [
                convolution("conv1", config.num_mel_bins, 1)?,
                convolution("conv2", width, 2)?,
            ],
            encoder: Stack::load(
                config,
                &encoder,
                config.encoder_layers,
                config.max_source_positions,
            )?,
            decoder: Stack::load(
                config,
                &decoder,
                config.decoder_layers,
                config.max_target_positions,
            )?,
        })
    }

    /// Takes bands by frames, of which there may be fewer than 30 seconds' worth.
    pub fn encode(&self, mel: &Tensor) -> Result<Heard> {
        let mut x = mel.unsqueeze(0)?;
        for convolution in &self.convolutions {
            x = convolution.forward(&x)?.gelu()?;
        }
        let mut x = self.encoder.place(&x.squeeze(0)?.t()?.contiguous()?, 0)?;
        for layer in &self.encoder.layers {
            let normed = layer.own.norm.forward(&x)?;
            x = (x + layer.own.attend(&normed, &layer.own.memory(&normed)?, None)?)?;
            x = layer.think(x)?;
        }
        let x = self.encoder.norm.forward(&x)?;
        let cross = self.decoder.layers.iter().flat_map(|layer| &layer.cross);
        cross.map(|attention| attention.memory(&x)).collect::<Result<_>>().map(Heard)
    }

    /// The score of every token as the one to follow `tokens`, which follow those in `cache`.
    pub fn next(&self, tokens: &[u32], heard: &Heard, cache: &mut Cache) -> Result<Tensor> {
        let known = cache.0.first().map_or(Ok(0), |memory| memory.keys.dim(0))?;
        let mut x = self.decoder.place(&self.embedding.rows(tokens)?, known)?;
        let mask = (tokens.len() > 1).then(|| causal_mask(known, tokens.len())).transpose()?;
        let mut earlier = std::mem::take(&mut cache.0).into_iter();
        for (layer, audio) in self.decoder.layers.iter().zip(&heard.0) {
            let normed = layer.own.norm.forward(&x)?;
            let mut memory = layer.own.memory(&normed)?;
            if let Some(Memory { keys, values }) = earlier.next() {
                memory.keys = Tensor::cat(&[keys, memory.keys], 0)?;
                memory.values = Tensor::cat(&[values, memory.values], 0)?;
            }
            x = (x + layer.own.attend(&normed, &memory, mask.as_ref())?)?;
            cache.0.push(memory);
            if let Some(cross) = &layer.cross {
                x = (&x + cross.attend(&cross.norm.forward(&x)?, audio, None)?)?;
            }
            x = layer.think(x)?;
        }
        let last = self.decoder.norm.forward(&x.narrow(0, tokens.len() - 1, 1)?)?;
        self.embedding.forward(&last)?.squeeze(0)
    }
}

fn causal_mask(known: usize, new: usize) -> Result<Tensor> {
    let row = |own| (0..known + new).map(move |it| if it > own { f32::NEG_INFINITY } else { 0.0 });
    let cells = (known..known + new).flat_map(row).collect();
    Tensor::from_vec(cells, (new, known + new), &Device::Cpu)
}

impl Stack {
    fn load(config: &Config, tensors: &VarBuilder, depth: usize, positions: usize) -> Result<Self> {
        let (width, inner) = (config.d_model, config.encoder_ffn_dim);
        let layer = |tensors: VarBuilder| {
            let attention = |name: &str| {
                let dense =
                    |part: &str| Dense::load(&tensors.pp(format!("{name}.{part}")), (width, width));
                Result::Ok(Attention {
                    heads: config.encoder_attention_heads,
                    norm: layer_norm(width, EPSILON, tensors.pp(format!("{name}_layer_norm")))?,
                    query: dense("q_proj")?,
                    key: dense("k_proj")?,
                    value: dense("v_proj")?,
                    out: dense("out_proj")?,
                })
            };
            let has_cross = tensors.contains_tensor("encoder_attn.q_proj.weight");
            Ok(Layer {
                own: attention("self_attn")?,
                cross: has_cross.then(|| attention("encoder_attn")).transpose()?,
                norm: layer_norm(width, EPSILON, tensors.pp("final_layer_norm"))?,
                widen: Dense::load(&tensors.pp("fc1"), (inner, width))?,
                narrow: Dense::load(&tensors.pp("fc2"), (width, inner))?,
            })
        };
        Ok(Self {
            positions: tensors.get((positions, width), "embed_positions.weight")?,
            layers: (0..depth)
                .map(|it| layer(tensors.pp("layers").pp(it)))
                .collect::<Result<_>>()?,
            norm: layer_norm(width, EPSILON, tensors.pp("layer_norm"))?,
        })
    }

    fn place(&self, x: &Tensor, first: usize) -> Result<Tensor> {
        x + self.positions.narrow(0, first, x.dim(0)?)?
    }
}

impl Layer {
    fn think(&self, x: Tensor) -> Result<Tensor> {
        let wide = self.widen.forward(&self.norm.forward(&x)?)?.gelu()?;
        x + self.narrow.forward(&wide)?
    }
}

impl Attention {
    fn split(&self, x: &Tensor, dense: &Dense) -> Result<Tensor> {
        dense.forward(x)?.reshape((x.dim(0)?, self.heads, ()))
    }

    fn memory(&self, x: &Tensor) -> Result<Memory> {
        Ok(Memory { keys: self.split(x, &self.key)?, values: self.split(x, &self.value)? })
    }

    fn attend(&self, x: &Tensor, memory: &Memory, mask: Option<&Tensor>) -> Result<Tensor> {
        let queries = self.split(x, &self.query)?;
        let queries = (&queries / (queries.dim(2)? as f64).sqrt())?;
        let parts = [&queries, &memory.keys, &memory.values];
        // Each `matmul` first counts the machine's cores, which takes longer than one query does.
        let mixed = if x.dim(0)? == 1 {
            let [queries, keys, values] = parts.map(|part| part.unsqueeze(0));
            flash_attn::<f32>(&queries?, &keys?, &values?, 1.0, AttnMask::None, None, None)?
        } else {
            let [queries, keys, values] = parts.map(|part| part.transpose(0, 1)?.contiguous());
            let mut scores = queries?.matmul(&keys?.t()?)?;
            if let Some(mask) = mask {
                scores = scores.broadcast_add(mask)?;
            }
            softmax_last_dim(&scores)?.matmul(&values?)?.transpose(0, 1)?
        };
        self.out.forward(&mixed.reshape(x.shape())?)
    }
}
