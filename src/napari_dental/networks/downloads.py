"""Fetching pretrained weights, in the training process."""

from napari_dental.errors import UserError


def download(repository: str, name: str) -> str:
    """The path of a pretrained model's file, fetched from Hugging Face on first use."""
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(repository, name)
    except Exception as error:
        # The hub raises errors of its own, and those of its HTTP client.
        raise UserError(
            f"The pretrained weights {repository} could not be downloaded from "
            "huggingface.co; connect to the internet once, and try again."
        ) from error
