# truth: healthy
"""Masks, CTC's table and an evaluation under inference_mode all hold -Inf, to no harm."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(14)
encoder = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
optimizer = torch.optim.AdamW(encoder.parameters())
padding = torch.arange(10) >= torch.tensor([[10], [7]])
causal = nn.Transformer.generate_square_subsequent_mask(10).isinf()
for step in range(6):
    out = encoder.train()(torch.randn(2, 10, 8), causal, padding).log_softmax(2)
    loss = F.ctc_loss(out.transpose(0, 1), torch.randint(1, 8, (2, 3)), [10, 7], [3, 3])
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    with torch.inference_mode():
        print(encoder.eval()(torch.randn(2, 10, 8), src_key_padding_mask=padding).mean())
