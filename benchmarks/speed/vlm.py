"""A small general vision-language model, set up to be as quick as it can."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"
MOST_TOKENS = 12


class SmolVlm:
    """Untuned, in bf16, with no image splitting, and asked for short answers."""

    def __init__(self):
        self._processor = AutoProcessor.from_pretrained(
            NAME, do_image_splitting=False, size={"longest_edge": 512}
        )
        self._model = AutoModelForImageTextToText.from_pretrained(NAME, dtype=torch.bfloat16).eval()

    @torch.inference_mode()
    def ask(self, path, question):
        content = [
            {"type": "image"},
            {"type": "text", "text": f"{question} Answer with a word or a short phrase."},
        ]
        prompt = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = self._processor(text=prompt, images=[Image.open(path).convert("RGB")], return_tensors="pt")
        tokens = self._model.generate(
            **inputs.to(torch.bfloat16), max_new_tokens=MOST_TOKENS, do_sample=False
        )
        return self._processor.decode(
            tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True
        ).strip()
