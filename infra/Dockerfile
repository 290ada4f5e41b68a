# One image for the commands, Ray's nodes and Beam's worker pool. From the project's root:
#   docker build -f infra/Dockerfile -t structsum .
FROM python:3.11-slim

# KubeRay probes its pods with wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY structsum /src/structsum
COPY pipelines /src/pipelines
COPY jobs /src/jobs
RUN pip install --no-cache-dir -c /src/constraints.txt /src && rm -rf /src

RUN useradd --create-home --uid 10001 structsum
USER 10001
WORKDIR /home/structsum
ENV RAY_USAGE_STATS_ENABLED=0

ENTRYPOINT ["structsum"]
CMD ["--help"]
