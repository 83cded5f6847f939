"""A caller's own torch.nn.Module. These import PyTorch, so they are loaded on first use."""
