"""Faults that a user can cure. The command line prints them without a traceback."""


class HfBantuError(Exception):
    """The message names the cause and the cure."""


class DataError(HfBantuError):
    """Text that cannot be read, or that does not hold what was asked for."""


class LanguageError(HfBantuError):
    """A language that is not known, or that a model does not translate."""


class SettingsError(HfBantuError):
    """An option, a setting or a recipe that is not valid."""


class RunError(HfBantuError):
    """A run folder that cannot be opened or written, or a training that cannot go on."""


class MissingDataError(DataError):
    """A recipe needs text that the data lacks."""


class FolderInUseError(RunError):
    """Another process is training the same run."""


class NewerFormatError(RunError):
    """A stored file that a later release wrote."""
