"""Runs one Hugging Face language model, causal or encoder-decoder, for targets/local/models.ts."""

import threading
import zlib
from pathlib import Path
from typing import Any

import torch
from jinja2 import TemplateError
from probeyard_bridge import BadInput
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

Messages = list[dict[str, str]]

# A model without a chat template goes on to write the user's next turn, which is no part of its answer.
NEXT_TURN = "\nUser:"


class LocalModel:
    def __init__(self) -> None:
        self.model: Any = None
        self.tokenizer: Any = None
        self.generating = threading.Lock()

    def load(self, model_id: str, device: str = "cpu", dtype: str | None = None, **hub: Any) -> dict[str, int]:
        if Path(model_id).is_absolute() and not Path(model_id, "config.json").exists():
            raise BadInput("it is not a folder with a config.json.")
        hub["trust_remote_code"] = False
        config = AutoConfig.from_pretrained(model_id, **hub)
        kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        # Most processors run half precision many times slower than single.
        dtype = dtype or ("float32" if device == "cpu" else "auto")
        # Kernels are programs that transformers would otherwise fetch from the hub and run.
        model, report = kind.from_pretrained(model_id, dtype=dtype, use_kernels=False, output_loading_info=True, **hub)
        if missing := sorted(report["missing_keys"]):
            raise BadInput(f"its files lack {len(missing)} weights, such as {missing[0]}, which would be random.")
        self.model = model.to(device).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(model_id, **hub)
        if not self.tokenizer("Hello", add_special_tokens=False).input_ids:
            raise BadInput("it has no tokenizer files.")
        return {"parameter_count": self.model.num_parameters()}

    def generate(self, messages: Messages, max_tokens: int, temperature: float) -> dict[str, Any]:
        with self.generating, torch.inference_mode():
            templated = bool(self.tokenizer.chat_template)
            prompt = self.render(messages) if templated else transcript(messages)
            ids = self.tokenizer(prompt, add_special_tokens=not templated, return_tensors="pt").input_ids
            length = ids.shape[1]
            skip = 1 if self.model.config.is_encoder_decoder else length
            cap = min(max_tokens, self.room_after(length))
            torch.manual_seed(zlib.crc32(prompt.encode()))  # The same prompt gets the same answer.
            output = self.model.generate(
                ids.to(self.model.device),
                attention_mask=torch.ones_like(ids, device=self.model.device),
                max_new_tokens=cap,
                pad_token_id=self.tokenizer.pad_token_id or self.tokenizer.eos_token_id,
                do_sample=temperature > 0,
                **({"temperature": float(temperature)} if temperature > 0 else {}),
            )[0][skip:]
            text = self.tokenizer.decode(output, skip_special_tokens=True)
        answer = text if templated else text.split(NEXT_TURN)[0]
        return {
            "text": answer.strip(),
            "finish_reason": "length" if len(output) >= cap and answer == text else "stop",
            "prompt_tokens": length,
            "completion_tokens": len(output),
        }

    def render(self, messages: Messages) -> str:
        try:
            return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))
        except TemplateError as error:
            first, *rest = messages
            if first["role"] != "system" or not rest:
                raise BadInput(f"The model's chat template refuses this conversation: {error}") from error
            # Some templates, such as Gemma's, have no system role.
            return self.render([{**rest[0], "content": f"{first['content']}\n\n{rest[0]['content']}"}, *rest[1:]])

    def room_after(self, length: int) -> int:
        """How long an answer can be. A prompt is never cut to fit: that would test something else."""
        window: int = getattr(self.model.config.get_text_config(), "max_position_embeddings", None) or 1 << 20
        if length >= window:
            raise BadInput(f"The prompt has {length} tokens, and the model's window holds {window}.")
        return window if self.model.config.is_encoder_decoder else window - length


def transcript(messages: Messages) -> str:
    return "".join(f"{message['role'].title()}: {message['content']}\n" for message in messages) + "Assistant:"


_model = LocalModel()
METHODS = {"load": _model.load, "generate": _model.generate}
