//! A linear layer with its weights in 8 bits. For a single token, reading them is most of the work.

use candle_core::quantized::k_quants::{BlockQ8_0 as Block, GgmlType};
use candle_core::{Device, Result, Tensor};
use candle_nn::VarBuilder;

/// From this many positions on, it pays to turn the weights back into floats.
const MIN_FLOAT_ROWS: usize = 10;

pub struct Dense {
    /// A row for each output.
    blocks: Vec<Block>,
    inputs: usize,
    bias: Option<Tensor>,
}

impl Dense {
    pub fn load(tensors: &VarBuilder, (outputs, inputs): (usize, usize)) -> Result<Self> {
        if inputs == 0 || !inputs.is_multiple_of(Block::BLCK_SIZE) {
            candle_core::bail!("no Whisper has a width of {inputs}");
        }
        let bias = tensors.contains_tensor("bias").then(|| tensors.get(outputs, "bias"));
        let blocks = quantise(&tensors.get((outputs, inputs), "weight")?)?;
        Ok(Self { blocks, inputs, bias: bias.transpose()? })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let (positions, width) = (x.dim(0)?, self.inputs / Block::BLCK_SIZE);
        let y = if positions < MIN_FLOAT_ROWS {
            // On this thread alone. Candle's own product spins until all its threads have run, which
            // takes many times as long while a build has the cores.
            let mut y = Vec::with_capacity(positions * self.blocks.len() / width);
            for position in quantise(x)?.chunks(width) {
                y.extend(
                    self.blocks.chunks(width).map(|it| Block::vec_dot(self.inputs, it, position)),
                );
            }
            Tensor::from_vec(y, (positions, ()), &Device::Cpu)?
        } else {
            x.matmul(&self.floats(&self.blocks)?.t()?)?
        };
        self.bias.as_ref().map_or_else(|| Ok(y.clone()), |bias| y.broadcast_add(bias))
    }

    /// The weights of these outputs, which for the tokens' scores are also their embeddings.
    pub fn rows(&self, outputs: &[u32]) -> Result<Tensor> {
        let row = |at: &u32| self.blocks.chunks(self.inputs / Block::BLCK_SIZE).nth(*at as usize);
        self.floats(&outputs.iter().filter_map(row).collect::<Vec<_>>().concat())
    }

    fn floats(&self, blocks: &[Block]) -> Result<Tensor> {
        let mut floats = vec![0.0; blocks.len() * Block::BLCK_SIZE];
        Block::to_float(blocks, &mut floats);
        Tensor::from_vec(floats, ((), self.inputs), &Device::Cpu)
    }
}

fn quantise(tensor: &Tensor) -> Result<Vec<Block>> {
    let floats: Vec<f32> = tensor.flatten_all()?.to_vec1()?;
    let mut blocks = vec![Block::zeros(); floats.len() / Block::BLCK_SIZE];
    Block::from_float(&floats, &mut blocks);
    Ok(blocks)
}
