"""What the lab raises."""


class LabError(Exception):
    """The lab could not do what it was asked."""


class NeedsRoot(LabError):
    """Network namespaces were asked for by a user who cannot make them."""


class Timeout(LabError):
    """A condition did not come true in time."""


class ProductFailure(LabError):
    """One of Unifabric's programs crashed, hung or tripped a sanitizer."""
