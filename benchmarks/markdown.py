"""Markdown tables for the benchmarks."""


def table_text(title, headers, rows):
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in (headers, *rows))
    return "\n".join([f"### {title}\n", head, "|---" * len(headers) + "|", *body])


def print_table(title, headers, rows):
    print(table_text(title, headers, rows), end="\n\n", flush=True)


def verdict(met):
    return "yes" if met else "**no**"
