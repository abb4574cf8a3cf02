"""Prints INSTALLER STATUS in the real installer's format. Each phase ends where the next begins."""
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "status"
    titles = []

    def v2_runner_on_ok(self, result):
        if result.task_name.endswith("'In Progress'"):
            self.titles.append(result._result["msg"])

    def v2_playbook_on_stats(self, stats):
        self._display.banner("INSTALLER STATUS")
        width = max(map(len, self.titles)) + 2
        for title in self.titles:
            stopped = title == self.titles[-1] and (stats.failures or stats.dark)
            self._display.display("%s: %s (0:00:01)" % (title.ljust(width), "In Progress" if stopped else "Complete"))
