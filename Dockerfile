FROM python:3.11-slim AS build
RUN python -m venv /opt/revisor
ENV PATH=/opt/revisor/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY constraints.txt ./
# Revisor uses only the CPU. PyTorch's index of CPU builds saves the gigabytes of CUDA that pip would otherwise fetch.
ARG TORCH_INDEX_URL=""
RUN if [ -n "$TORCH_INDEX_URL" ]; then \
      pip install --no-deps --index-url "$TORCH_INDEX_URL" --constraint constraints.txt torch; \
    fi
COPY . .
RUN pip install --constraint constraints.txt .

FROM python:3.11-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home revisor && install --directory --owner revisor /data /models
COPY --from=build /opt/revisor /opt/revisor
ENV PATH=/opt/revisor/bin:$PATH REVISOR_HOME=/data HF_HOME=/models PYTHONUNBUFFERED=1
USER revisor
WORKDIR /home/revisor
EXPOSE 8000
CMD ["revisor", "serve", "--host", "0.0.0.0", "--port", "8000"]
