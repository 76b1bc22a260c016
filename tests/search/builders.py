"""What every scripted builder answers to a search, beside its builds."""

from harness.formats.settings import Settings


class ScriptedBuilder:
    settings = Settings()

    def is_dynamic(self, variant):
        return False

    def is_at_hand(self, variant, environment):
        return True

    def note(self, text):
        pass
