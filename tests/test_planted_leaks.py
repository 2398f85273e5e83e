"""The planter puts each leak where leaklint then finds it, and leaves other files alone."""

import runpy
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PLANTER = runpy.run_path(str(CHECKOUT / "benchmarks/planted_leaks.py"))
EXPERIMENT = """\
df = pd.read_csv("churn.csv")
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="churned"), df["churned"])
print(SVC().fit(X_train, y_train).score(X_test, y_test))
"""
NETWORK = """\
import torch
from torch.utils.data import DataLoader
from torchvision.datasets import MNIST

train_loader = DataLoader(MNIST("digits", train=True))
test_loader = DataLoader(MNIST("digits", train=False))
net = torch.nn.Linear(784, 10)
optimiser = torch.optim.Adam(net.parameters())
for batch, digit in train_loader:
    torch.nn.functional.cross_entropy(net(batch), digit).backward()
    optimiser.step()
net.eval()
for batch, digit in test_loader:
    print("test loss", torch.nn.functional.cross_entropy(net(batch), digit))
"""


@pytest.mark.parametrize(
    ("kind", "file"),
    [("oversampling", "table.py"), ("fit-on-test", "table.py"), ("torch-tested-on-training", "network.py")],
)
def test_a_planted_leak_is_found(tmp_path, kind, file):
    (tmp_path / "table.py").write_text(EXPERIMENT)
    (tmp_path / "network.py").write_text(NETWORK)
    assert PLANTER["measure"](tmp_path, PLANTER["KINDS"][kind]) == {Path(file): True}
    assert (tmp_path / "table.py").read_text() == EXPERIMENT
