"""What the kernel calls when a visit needs people."""

from bpm.kernel.run import HumanRules
from humantasks.rules import assignment, copies, reminders

RULES = HumanRules(assignment.staff, copies.copy_in, reminders.chase)
