/* Every MPI call that starts communication, as one table.
 *
 * The includer defines BLOCKING, NONBLOCKING, PERSISTENT and PERSISTENT_COLLECTIVE, each of
 * (Name, (parameters), (arguments), bytes), and the types COUNT and OFFSET. `bytes` is one block,
 * as bench_nbc counts it, from only those arguments that this rank must set. This file is included
 * once for the plain calls, and once for MPI 4's large counts. */

#define FORMS(Name, name, persistent, parameters, arguments, bytes) \
    BLOCKING(Name, parameters, arguments, bytes) \
    NONBLOCKING(I##name, parameters, arguments, bytes) \
    persistent(Name##_init, parameters, arguments, bytes)

#define SEND_CALL(Name, name) \
    FORMS(Name, name, PERSISTENT, (OUT, int peer, int tag, MPI_Comm comm), \
          (OUT_ARGS, peer, tag, comm), peer == MPI_PROC_NULL ? NONE : SENT)

#define COLLECTIVE(Name, name, bytes, parameters, arguments) \
    FORMS(Name, name, PERSISTENT_COLLECTIVE, (UNPACK parameters, MPI_Comm comm), \
          (UNPACK arguments, comm), bytes)

#define OUT const void *out, COUNT out_count, MPI_Datatype out_type
#define OUT_ARGS out, out_count, out_type
#define IN void *in, COUNT in_count, MPI_Datatype in_type
#define IN_ARGS in, in_count, in_type
#define OUT_V \
    const void *out, const COUNT out_counts[], const OFFSET out_at[], MPI_Datatype out_type
#define OUT_V_ARGS out, out_counts, out_at, out_type
#define IN_V void *in, const COUNT in_counts[], const OFFSET in_at[], MPI_Datatype in_type
#define IN_V_ARGS in, in_counts, in_at, in_type
#define BOTH_W(offset) \
    const void *out, const COUNT out_counts[], const offset out_at[], \
        const MPI_Datatype out_types[], void *in, const COUNT in_counts[], const offset in_at[], \
        const MPI_Datatype in_types[]
#define BOTH_W_ARGS out, out_counts, out_at, out_types, in, in_counts, in_at, in_types
#define REDUCE const void *out, IN, MPI_Op op
#define REDUCE_ARGS out, IN_ARGS, op
#define FROM int peer, int tag, MPI_Comm comm
#define FROM_ARGS peer, tag, comm
#define EXCHANGE OUT, int peer, int out_tag, IN, int source, int tag, MPI_Comm comm
#define EXCHANGE_ARGS OUT_ARGS, peer, out_tag, IN_ARGS, source, tag, comm
#define REPLACE IN, int peer, int out_tag, int source, int tag, MPI_Comm comm
#define REPLACE_ARGS IN_ARGS, peer, out_tag, source, tag, comm

#define SENT sizes_of(out_count, out_type)
#define RECEIVED sizes_of(in_count, in_type)
#define FROM_PEER (peer == MPI_PROC_NULL ? NONE : RECEIVED)
#define EXCHANGED (peer != MPI_PROC_NULL ? SENT : source != MPI_PROC_NULL ? RECEIVED : NONE)
#define MEAN(blocks, counts, types, each) sizes_mean(blocks, counts, sizeof(COUNT), types, each)
/* Between two groups, the root's own group sets few of the arguments. */
#define ROOTED(bytes) (root < 0 ? NONE : (bytes))

/* clang-format off */
SEND_CALL(Send, send)
SEND_CALL(Bsend, bsend)
SEND_CALL(Ssend, ssend)
SEND_CALL(Rsend, rsend)
BLOCKING(Recv, (IN, FROM, MPI_Status *status), (IN_ARGS, FROM_ARGS, status), FROM_PEER)
NONBLOCKING(Irecv, (IN, FROM), (IN_ARGS, FROM_ARGS), FROM_PEER)
PERSISTENT(Recv_init, (IN, FROM), (IN_ARGS, FROM_ARGS), FROM_PEER)
BLOCKING(Mrecv, (IN, MPI_Message *message, MPI_Status *status), (IN_ARGS, message, status), RECEIVED)
NONBLOCKING(Imrecv, (IN, MPI_Message *message), (IN_ARGS, message), RECEIVED)
BLOCKING(Sendrecv, (EXCHANGE, MPI_Status *status), (EXCHANGE_ARGS, status), EXCHANGED)
BLOCKING(Sendrecv_replace, (REPLACE, MPI_Status *status), (REPLACE_ARGS, status), RECEIVED)
#ifdef HAVE_MPI_LARGE_COUNTS
NONBLOCKING(Isendrecv, (EXCHANGE), (EXCHANGE_ARGS), EXCHANGED)
NONBLOCKING(Isendrecv_replace, (REPLACE), (REPLACE_ARGS), RECEIVED)
#endif

#ifndef LARGE_COUNTS
BLOCKING(Probe, (FROM, MPI_Status *status), (FROM_ARGS, status), NONE)
BLOCKING(Mprobe, (FROM, MPI_Message *message, MPI_Status *status), (FROM_ARGS, message, status), NONE)
FORMS(Barrier, barrier, PERSISTENT_COLLECTIVE, (MPI_Comm comm), (comm), 0)
#endif

COLLECTIVE(Bcast, bcast, ROOTED(RECEIVED), (IN, int root), (IN_ARGS, root))
COLLECTIVE(Reduce, reduce, ROOTED(RECEIVED), (REDUCE, int root), (REDUCE_ARGS, root))
COLLECTIVE(Allreduce, allreduce, RECEIVED, (REDUCE), (REDUCE_ARGS))
COLLECTIVE(Scan, scan, RECEIVED, (REDUCE), (REDUCE_ARGS))
COLLECTIVE(Exscan, exscan, RECEIVED, (REDUCE), (REDUCE_ARGS))
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, RECEIVED, (REDUCE), (REDUCE_ARGS))
COLLECTIVE(Reduce_scatter, reduce_scatter, MEAN(sizes_ranks(comm, false), in_counts, &in_type, false),
           (const void *out, void *in, const COUNT in_counts[], MPI_Datatype in_type, MPI_Op op),
           (out, in, in_counts, in_type, op))
COLLECTIVE(Gather, gather, ROOTED(sizes_in_place(out) ? RECEIVED : SENT),
           (OUT, IN, int root), (OUT_ARGS, IN_ARGS, root))
COLLECTIVE(Gatherv, gatherv, ROOTED(sizes_in_place(out) ? sizes_of(in_counts[root], in_type) : SENT),
           (OUT, IN_V, int root), (OUT_ARGS, IN_V_ARGS, root))
COLLECTIVE(Scatter, scatter, ROOTED(sizes_in_place(in) ? SENT : RECEIVED),
           (OUT, IN, int root), (OUT_ARGS, IN_ARGS, root))
COLLECTIVE(Scatterv, scatterv, ROOTED(sizes_in_place(in) ? sizes_of(out_counts[root], out_type) : RECEIVED),
           (OUT_V, IN, int root), (OUT_V_ARGS, IN_ARGS, root))
COLLECTIVE(Allgather, allgather, RECEIVED, (OUT, IN), (OUT_ARGS, IN_ARGS))
COLLECTIVE(Allgatherv, allgatherv, MEAN(sizes_ranks(comm, true), in_counts, &in_type, false),
           (OUT, IN_V), (OUT_ARGS, IN_V_ARGS))
COLLECTIVE(Alltoall, alltoall, RECEIVED, (OUT, IN), (OUT_ARGS, IN_ARGS))
COLLECTIVE(Alltoallv, alltoallv, MEAN(sizes_ranks(comm, true), in_counts, &in_type, false),
           (OUT_V, IN_V), (OUT_V_ARGS, IN_V_ARGS))
COLLECTIVE(Alltoallw, alltoallw, MEAN(sizes_ranks(comm, true), in_counts, in_types, true),
           (BOTH_W(OFFSET)), (BOTH_W_ARGS))
COLLECTIVE(Neighbor_allgather, neighbor_allgather, SENT, (OUT, IN), (OUT_ARGS, IN_ARGS))
COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, SENT, (OUT, IN_V), (OUT_ARGS, IN_V_ARGS))
COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, SENT, (OUT, IN), (OUT_ARGS, IN_ARGS))
COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, MEAN(sizes_sources(comm), in_counts, &in_type, false),
           (OUT_V, IN_V), (OUT_V_ARGS, IN_V_ARGS))
COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, MEAN(sizes_sources(comm), in_counts, in_types, true),
           (BOTH_W(MPI_Aint)), (BOTH_W_ARGS))
/* clang-format on */
