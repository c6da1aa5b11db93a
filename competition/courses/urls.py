from allauth.account import views as allauth
from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path

from competition.courses.views import account, course, joining, people, roster

in_course = [
    path("alias/", people.alias, name="alias"),
    path("invite/", course.invite, name="invite"),
    path("settings/", course.course_settings, name="course_settings"),
    path("joining/", course.set_joining, name="set_joining"),
    path("code/", course.renew_code, name="renew_code"),
    path("people/", people.everyone, name="people"),
    path("people/invitation/", people.invite_organizer, name="invite_organizer"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/link/", people.student_link, name="student_link"),
    path("roster/", roster.roster, name="roster"),
    path("roster/upload/", roster.upload_roster, name="upload_roster"),
    path("roster/links.csv", roster.personal_links, name="personal_links"),
    path("roster/owners/", roster.settle_seats, name="settle_seats"),
    path("roster/remove/", roster.remove_roster, name="remove_roster"),
    path("roster/<int:pk>/remove/", roster.remove_seat, name="remove_seat"),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("sign-in/<slug:key>/", account.sign_in_link, name="sign_in_link"),
    path("account/", account.account, name="account"),
    path("account/tokens/", account.make_token, name="make_token"),
    path("account/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke_token"),
    path("join", joining.join, name="join"),  # as it is typed from the projector
    path("join/<str:code>", joining.join_with, name="join_with"),
    path("join/", joining.join, name="join"),
    path("join/<str:code>/", joining.join_with, name="join_with"),
    path("seat/<slug:key>/", joining.join_by_seat, name="join_by_seat"),
    path("invitation/<slug:key>/", joining.join_as_organizer, name="join_as_organizer"),
    path("new-course/", course.new_course, name="new_course"),
    path("courses/<slug:slug>/", include(in_course)),
]
if settings.OIDC_ISSUER:
    urlpatterns.append(path("", include("competition.courses.campus")))
