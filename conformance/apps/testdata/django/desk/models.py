from django.db import models


class Ticket(models.Model):
    title = models.CharField(max_length=80, unique=True)
    state = models.CharField(max_length=1, default="o", choices=[("o", "Open"), ("w", "等待"), ("c", "Closed")])
    private = models.BooleanField(default=False)
    serial = models.CharField("serial number", max_length=20, blank=True)
    details = models.TextField(blank=True)
    attachment = models.FileField(blank=True)

    def __str__(self):
        return self.title
