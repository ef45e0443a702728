apiVersion: v2
name: unifabric
description: Publishes RDMA cabling as Kubernetes resources and Node labels
version: 0.1.0
appVersion: 0.1.0
# For the admission policies, and tokens that name their Node.
kubeVersion: ">=1.30.0-0"
keywords: [rdma, roce, infiniband, lldp, topology]
