FROM debian:bookworm-slim AS build
WORKDIR /src
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build package-build
COPY . .
RUN cmake -S . -B build -DOPSERVE_TESTS=OFF && cmake --build build -j"$(nproc)" \
    && cd build && cpack

FROM debian:bookworm-slim
COPY --from=build /src/build/opserve_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/opserve_*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
USER 65532:65532
ENV OPSERVE_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s CMD ["opserve", "health"]
ENTRYPOINT ["opserve"]
CMD ["serve"]
