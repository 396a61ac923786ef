// As much of mpi.h as instr uses, for the ABI that the build names. So instr is
// built without any MPI, and works with each library of that ABI.
// test/mpi/abi.cpp compares it with the libraries' own headers.
#ifndef INSTR_ABI_MPI_MPI_H
#define INSTR_ABI_MPI_MPI_H

#include <cstdint>

#if defined(INSTR_MPI_ABI_openmpi)
#include "abi/mpi/OpenMpi.h"
#elif defined(INSTR_MPI_ABI_mpich)
#include "abi/mpi/Mpich.h"
#else
#include "abi/mpi/Standard.h"
#endif

// NOLINTBEGIN(readability-identifier-naming): MPI's names.
using MPI_Comm = MpiHandle;
using MPI_Datatype = MpiHandle;
using MPI_Group = MpiHandle;
using MPI_Info = MpiHandle;
using MPI_Message = MpiHandle;
using MPI_Op = MpiHandle;
using MPI_Request = MpiHandle;
using MPI_Session = MpiHandle;
using MPI_Win = MpiHandle;
using MPI_File = uintptr_t;
using MPI_Count = int64_t;

constexpr int MPI_SUCCESS = 0, MPI_UNDEFINED = -32766;

#pragma GCC visibility push(default)
extern "C" {
int PMPI_Cancel(MPI_Request *);
int PMPI_Cartdim_get(MPI_Comm, int *);
int PMPI_Comm_get_parent(MPI_Comm *);
int PMPI_Comm_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_rank(MPI_Comm, int *);
int PMPI_Comm_remote_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_size(MPI_Comm, int *);
int PMPI_Comm_test_inter(MPI_Comm, int *);
int PMPI_Dist_graph_neighbors_count(MPI_Comm, int *, int *, int *);
int PMPI_Error_class(int, int *);
int PMPI_Finalize();
int PMPI_Get_count(const MPI_Status *, MPI_Datatype, int *);
int PMPI_Get_elements_x(const MPI_Status *, MPI_Datatype, MPI_Count *);
int PMPI_Get_library_version(char *, int *);
int PMPI_Graph_neighbors_count(MPI_Comm, int, int *);
int PMPI_Group_free(MPI_Group *);
int PMPI_Group_from_session_pset(MPI_Session, const char *, MPI_Group *);
int PMPI_Group_rank(MPI_Group, int *);
int PMPI_Group_size(MPI_Group, int *);
int PMPI_Group_translate_ranks(MPI_Group, int, const int *, MPI_Group, int *);
int PMPI_Ibcast(void *, int, MPI_Datatype, int, MPI_Comm, MPI_Request *);
int PMPI_Info_delete(MPI_Info, const char *);
int PMPI_Info_dup(MPI_Info, MPI_Info *);
int PMPI_Info_free(MPI_Info *);
int PMPI_Info_get(MPI_Info, const char *, int, char *, int *);
int PMPI_Init_thread(int *, char ***, int, int *);
int PMPI_Irecv(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
int PMPI_Issend(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                MPI_Request *);
int PMPI_Query_thread(int *);
int PMPI_Request_get_status(MPI_Request, int *, MPI_Status *);
int PMPI_Send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
int PMPI_Test_cancelled(const MPI_Status *, int *);
int PMPI_Topo_test(MPI_Comm, int *);
int PMPI_Type_size_x(MPI_Datatype, MPI_Count *);
int PMPI_Wait(MPI_Request *, MPI_Status *);
int PMPI_Waitany(int, MPI_Request *, int *, MPI_Status *);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

#endif
