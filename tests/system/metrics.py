"""Reads a server's /metrics."""

from prometheus_client.parser import text_string_to_metric_families


class Metrics:
    def __init__(self, server, headers=None):
        with server.connect() as connection:
            response = connection.request(None, b"", headers, "GET /metrics HTTP/1.1")
        assert response.status == 200, response.body
        self.text = response.body.decode()
        self.families = list(text_string_to_metric_families(self.text))

    def samples(self, name, **labels):
        return [
            sample
            for family in self.families
            for sample in family.samples
            if sample.name == f"cleave_{name}" and labels.items() <= sample.labels.items()
        ]

    def total(self, name, **labels):
        return sum(sample.value for sample in self.samples(name, **labels))
