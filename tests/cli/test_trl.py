"""One step of TRL's trainers on an export, with a tiny random vision-language model."""

import math

import datasets
import pytest
import transformers
import trl
from program import run
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEMPLATE = (
    "{% for m in messages %}{{ m.role }}:{% for part in m.content %}"
    "{% if part.type == 'image' %}<image>{% else %}{{ part.text }}{% endif %}{% endfor %}</s>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
STEP = {"max_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False, "report_to": "none"}
STEP |= {"max_length": None, "save_strategy": "no", "output_dir": "trl"}


@pytest.fixture
def tiny_vlm(tmp_path):
    alphabet = ["<pad>", "</s>", "<image>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({token: i for i, token in enumerate(alphabet)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="</s>",
        extra_special_tokens={"image_token": "<image>"},
    )
    images = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    processor = transformers.LlavaProcessor(
        images, tokenizer, 16, "default", TEMPLATE, num_additional_image_tokens=1
    )
    small = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    vision = transformers.CLIPVisionConfig(image_size=32, patch_size=16, **small)
    text = transformers.LlamaConfig(vocab_size=len(alphabet), **small)
    config = transformers.LlavaConfig(
        vision_config=vision, text_config=text, image_token_index=2, image_seq_length=4
    )
    transformers.LlavaForConditionalGeneration(config).save_pretrained(tmp_path / "vlm")
    return {"model": str(tmp_path / "vlm"), "processing_class": processor}


def exported(monkeypatch, *more):
    run("export", "render:synclock", "--count", 4, "--format", "trl", "--out", "out", *more)
    monkeypatch.chdir("out")
    data = datasets.load_dataset("json", data_files="train.jsonl", split="train")
    return data.cast_column("images", datasets.List(datasets.Image()))


def test_sft(tiny_vlm, monkeypatch):
    trainer = trl.SFTTrainer(**tiny_vlm, args=trl.SFTConfig(**STEP), train_dataset=exported(monkeypatch))
    assert trainer.train().training_loss == pytest.approx(math.log(259), abs=0.3)


def test_dpo(tiny_vlm, monkeypatch):
    run("pairs", "--data", "render:synclock", "--count", 4, "--negatives", "random", "--out", "pairs.jsonl")
    data = exported(monkeypatch, "--pairs", "pairs.jsonl")
    trainer = trl.DPOTrainer(**tiny_vlm, args=trl.DPOConfig(**STEP), train_dataset=data)
    assert trainer.train().training_loss == pytest.approx(math.log(2), abs=1e-3)
