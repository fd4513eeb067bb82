"""Markdown tables for the benchmarks."""


def print_table(title, headers, rows):
    print(f"### {title}\n")
    print("| " + " | ".join(headers) + " |\n" + "|---" * len(headers) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def verdict(met):
    return "yes" if met else "**no**"
