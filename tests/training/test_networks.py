from types import SimpleNamespace

import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from examiner_training.muon import orthogonalize  # noqa: E402
from examiner_training.recipes import recipe_for  # noqa: E402
from examiner_training.writer_task import WriterTask  # noqa: E402


def outputs_of(modules, run):
    seen = []
    hooks = [module.register_forward_hook(lambda _, __, output: seen.append(output)) for module in modules]
    with torch.no_grad():
        result = run()
    for hook in hooks:
        hook.remove()
    return seen, result


def small(**options):
    return recipe_for("grn", "paper", {"width": "8", "side": "64", **options}).network().eval()


def arguments(side=64):
    torch.manual_seed(0)
    return torch.rand(1, 1, side, side), torch.rand(1, 1, side, side), torch.tensor([0])


def test_the_paper_preset_has_the_shapes_of_its_table():
    recipe = recipe_for("grn", "paper", {})
    network = recipe.network().eval()
    seen, features = outputs_of([*network.word_stem, *network.page_stages], lambda: network(*arguments(recipe.side)))
    stages = [(64, 64, 64), (128, 32, 32), (256, 16, 16), (512, 8, 8)]
    assert [tuple(each.shape[1:]) for each in seen] == [(64, 128, 128), (64, 64, 64), *stages]
    assert [tuple(each.shape[1:]) for each in features.maps] == stages
    assert features.embeddings[0].shape == (1, 512)
    assert [len(stage) for stage in network.page_stages] == [3, 4, 6, 3]
    assert [len(stage) for stage in network.word_stages] == [1, 1, 1, 3]
    assert [(len(block.trunk), len(block.down)) for block in network.attention] == [(2, 3)] * 3
    kernels = [layer.kernel_size for layer in network.page_stages[0][0].modules() if hasattr(layer, "kernel_size")]
    assert kernels == [(1, 1), (3, 3)] and network.word_stem[0][0].kernel_size == (7, 7)


def test_the_paper_s_rate_halves_every_30_epochs():
    recipe = recipe_for("grn", "paper", {})
    task = WriterTask(None, SimpleNamespace(recipe=recipe), None)
    rates = [recipe.rate * task.rate_factor(0, epoch / recipe.epochs) for epoch in (0, 29, 30, 60, 119)]
    assert rates == [1e-3, 1e-3, 5e-4, 2.5e-4, 1.25e-4]


def test_each_stage_is_one_plus_g_times_one_plus_m_times_t():
    network = small()
    block = network.attention[0]
    (page, logits, trunk), features = outputs_of(
        [network.page_stages[0], block.out, block.trunk], lambda: network(*arguments())
    )
    assert torch.allclose(features.maps[0], (1 + page) * (1 + logits.sigmoid()) * trunk, atol=1e-5)


@pytest.mark.parametrize(
    ("fusion", "touched"), [("all", [True] * 4), ("last", [False] * 3 + [True]), ("none", [False] * 4)]
)
def test_the_page_reaches_the_stages_that_the_structure_names(fusion, touched):
    network, (patch, word, index) = small(fusion=fusion), arguments()
    with torch.no_grad():
        first, second = (network(page, word, index).maps[:4] for page in (patch, 0 * patch))
    assert [not torch.equal(a, b) for a, b in zip(first, second, strict=True)] == touched


def test_without_attention_both_branches_are_a_resnet_34():
    network = small(attention="False")
    assert [len(stage) for stage in network.word_stages] == [3, 4, 6, 3]
    assert network(*arguments()).masks == []


def test_the_compact_grn_gates_each_tile_by_its_own_page():
    network = recipe_for("grn", "compact", {"width": "16"}).network().eval()
    for gate in network.page.gates:
        torch.nn.init.normal_(gate.weight)
    patches, tiles = torch.rand(2, 1, 192, 192) * torch.tensor([0, 9.0])[:, None, None, None], torch.rand(1, 1, 48, 128)
    with torch.no_grad():
        gates, first = (
            network.page(patches)[0],
            network(patches, tiles.repeat(3, 1, 1, 1), torch.tensor([-1, 0, 1])).maps[0],
        )
    assert torch.allclose(first[1:], (1 + gates[:, :, None, None]) * first[:1], atol=1e-4)


def test_muon_s_update_is_nearly_orthogonal():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalize(torch.randn(32, 200) * torch.logspace(0, -1, 32)[:, None]))
    assert values.min() > 0.6 and values.max() < 1.25
