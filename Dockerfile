FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /src

# The dependencies get a layer of their own, so that a change to the code does not fetch them again.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; p = tomllib.load(open('pyproject.toml', 'rb'))['project']; print(*p['dependencies'], *p['optional-dependencies']['openspiel'], *p['optional-dependencies']['postgres'], sep='\n')" > /tmp/requirements.txt \
    && pip install -q -c constraints.txt -r /tmp/requirements.txt

# Toolchains and libraries for agents. A hosted ladder under docker compose asks for g++ and make.
ARG APT_PACKAGES=""
RUN if [ -n "$APT_PACKAGES" ]; then \
        apt-get update -qq \
        && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $APT_PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi
ARG PIP_PACKAGES=""
RUN if [ -n "$PIP_PACKAGES" ]; then pip install -q -c constraints.txt $PIP_PACKAGES; fi

COPY . .
# The source goes, or an agent that plays unaided could read our searches there.
RUN pip install -q -c constraints.txt . && find /src -mindepth 1 -delete

# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home plyground \
    && install -d -o plyground -m 700 /data /join
USER 10001
WORKDIR /data
ENV PLYGROUND_CONFIG=/data/config XDG_CACHE_HOME=/data/cache XDG_DATA_HOME=/data/share PYTHONUNBUFFERED=1

EXPOSE 50051 8080
ENTRYPOINT ["plyground"]
CMD ["--help"]
