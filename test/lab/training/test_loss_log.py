import torch

from auv_lab.training.loss_log import LossLog


def test_a_row_is_the_mean_of_each_loss_over_the_updates_that_gave_it():
    log = LossLog()
    for update in range(1, 202):
        losses = {"critic_loss": torch.tensor(float(update))}
        if update % 2 == 0:
            losses["actor_loss"] = torch.tensor(-float(update))
        log.add(update, losses)
    assert log.latest == {"critic_loss": 150.5, "actor_loss": -151}
    log.flush()
    log.flush()
    assert log.to_csv().splitlines() == ["updates,critic_loss,actor_loss", "100,50.5,-51", "200,150.5,-151", "201,201,"]
