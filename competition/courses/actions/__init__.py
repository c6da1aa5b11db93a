"""Every change to accounts and courses. These are the ones that later apps call."""

from competition.courses.actions.accounts import create_user, issue_sign_in_link, issue_token
from competition.courses.actions.courses import create_course
from competition.courses.actions.joining import join_course

__all__ = ["create_course", "create_user", "issue_sign_in_link", "issue_token", "join_course"]
