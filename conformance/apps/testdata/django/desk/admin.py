import csv

from django.contrib import admin
from django.http import HttpResponse

from .models import Ticket


@admin.register(Ticket)
class TicketAdmin(admin.ModelAdmin):
    list_display = ["title", "state", "private"]
    list_filter = ["state"]
    list_per_page = 25
    search_fields = ["title"]
    ordering = ["id"]
    actions = ["export_csv"]

    @admin.action(description="Export as CSV")
    def export_csv(self, request, tickets):
        response = HttpResponse(content_type="text/csv; charset=utf-8")
        response["Content-Disposition"] = 'attachment; filename="tickets.csv"'
        csv.writer(response).writerows([("id", "title"), *tickets.values_list("id", "title")])
        return response
